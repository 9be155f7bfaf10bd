// Has a provider's official SDK sign or verify what is on standard input, and prints the result.
const input = JSON.parse(require('fs').readFileSync(0, 'utf8'));

const oracles = {
  aliyun({ url, headers, login, secret }) {
    const { OpenApiUtil } = require('@alicloud/openapi-core');
    const { host, pathname, searchParams } = new URL(url);
    const request = { method: 'POST', pathname, query: Object.fromEntries(searchParams), headers: { ...headers, host } };
    return OpenApiUtil.getAuthorization(request, 'ACS3-HMAC-SHA256', headers['x-acs-content-sha256'], login, secret);
  },
  tencent({ url, headers, body, login, secret }) {
    const Sign = require('tencentcloud-sdk-nodejs-common/tencentcloud/common/sign').default;
    return Sign.sign3({
      method: 'POST', url, payload: Buffer.from(body), timestamp: Number(headers['x-tc-timestamp']), service: 'sms',
      secretId: login, secretKey: secret, headers: { 'Content-Type': headers['content-type'] },
    });
  },
  twilio: ({ url, fields, secret }) => require('twilio').getExpectedTwilioSignature(secret, url, fields),
  vonage({ fields: { sig, ...fields }, secret }) {
    const { SMS } = require('@vonage/sms');
    return String(new SMS({}).verifySignature(sig, fields, secret, 'MD5HASH'));
  },
  wechat({ body, login, secret, fields: { token, timestamp, nonce } }) {
    const { encrypt, getSignature } = require('@wecom/crypto');
    const encrypted = encrypt(secret, body, login);
    return [encrypted, getSignature(token, timestamp, nonce, ''), getSignature(token, timestamp, nonce, encrypted)].join(' ');
  },
};

process.stdout.write(oracles[process.argv[2]](input));
