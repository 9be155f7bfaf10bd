// Which settings a form shows at once, and how it groups the rest. A key that no group names goes under "other".

const keys = (names) => names.split(' ');

const link = {
  network: keys('backup_addresses source_address proxy tls time_zone'),
  session: keys('window login_timeout response_timeout logout_timeout idle_timeout keepalive expected_lifetime takeover_wait'),
  recovery: keys('login_rate backoff breaker query results'),
  protocol: keys('options'),
};

// A layout's key is the path of its section, without indexes. first is what a new one begins with.
export const layouts = {
  tenants: {
    common: keys('sender prepaid suspended prices webhook'),
    groups: {
      access: keys('login password previous_password api_key previous_api_key allow max_connections dial_back'),
      billing: keys('low_balance credit_limit currency bill_on imported_prices refuse_below_cost'),
      limits: keys('rate daily_quota max_parts class max_class priority_classes destinations denied_destinations per_phone quiet_hours'),
      content: keys('senders email_senders extension signature require_template require_signature forbidden_words rewrite'),
      protocol: keys('options'),
    },
  },
  channels: {
    first: { protocol: 'smpp', accounts: [{ name: 'main' }] },
    common: keys('protocol address accounts'),
    groups: {
      billing: keys('currency bill_on imported_prices prices'),
      numbers: keys('base_number max_extension number_format country signature_length rewrite'),
      receipts: keys('receipts message_ids reasons'),
      ...link,
    },
  },
  'channels.accounts': { common: keys('name login password connections rate'), groups: { reserved: keys('classes tenants nodes'), overrides: Object.values(link).flat().concat('address') } },
  routes: { first: { channels: [{}] }, common: keys('strategy channels match'), groups: { rewriting: keys('rewrite') } },
  'routes.match': { common: keys('prefix country tenant class'), groups: { conditions: keys('medium network carrier province sender') } },
  plans: { first: { steps: [{ medium: 'sms' }] }, common: keys('strategy charge steps') },
  'tenants.prices': { common: keys('price prefix country') },
  'channels.prices': { common: keys('price prefix country') },
  'tenants.webhook': { common: keys('url secret') },
};

// These name channels, so a form offers those that exist.
export const namesChannel = (place) => place === 'routes.channels.name';

// Words may hold commas, so these lists have one item on each line.
export const isListOfText = (place) => /\.(forbidden_words|success)$/.test(place);

// A field of one line would drop the line ends of a PEM key or a request's body.
export const hasLines = (place, protocol) =>
  /\.(dkim\.key|request\.(json|xml|body))$/.test(place) || (place === 'channels.accounts.password' && ['apns', 'fcm'].includes(protocol));

// The order of these matters and a value may repeat, so they are no set of boxes.
export const isSequence = (place) => place === 'tenants.priority_classes';
