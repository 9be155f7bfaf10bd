// An SMPP peer on the npm package smpp, with its defaults.
//   peer.js smsc PORT                        reports each submit delivered, and sends its text back as a reply
//   peer.js esme PORT LOGIN PASSWORD TEXT... submits the texts, and prints each reply as JSON
const smpp = require('smpp');

const [role, port, login, password, ...texts] = process.argv.slice(2);
const host = '127.0.0.1';

function serve(session) {
  let count = 0;
  session.on('bind_transceiver', (pdu) => session.send(pdu.response()));
  session.on('enquire_link', (pdu) => session.send(pdu.response()));
  session.on('unbind', (pdu) => session.send(pdu.response()));
  session.on('submit_sm', (pdu) => {
    const id = `msg_${++count}`;
    const back = { source_addr_ton: 1, source_addr: pdu.destination_addr, destination_addr: pdu.source_addr };
    session.send(pdu.response({ message_id: id }));
    session.deliver_sm({ ...back, esm_class: 4, short_message: `id:${id} stat:DELIVRD err:000` });
    session.deliver_sm({ ...back, short_message: pdu.short_message.message });
  });
}

function submit() {
  const session = smpp.connect({ host, port: Number(port) });
  session.on('deliver_sm', (pdu) => {
    session.send(pdu.response());
    console.log(JSON.stringify(pdu.short_message.message));
  });
  session.bind_transceiver({ system_id: login, password }, () => {
    for (const text of texts) {
      session.submit_sm({ dest_addr_ton: 1, destination_addr: '8613800138000', short_message: text });
    }
  });
}

if (role === 'smsc') {
  smpp.createServer(serve).listen(Number(port), host, () => console.log('listening'));
} else {
  submit();
}
