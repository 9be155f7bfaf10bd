openapi: 3.1.0
info:
  title: Shortwire tenant API
  version: "1"
  description: Send messages and follow their delivery. A tenant sees only its own data. Unknown fields and parameters are refused.
servers: [{url: /}]
security: [{key: []}]
paths:
  /v1/messages:
    post:
      operationId: send
      summary: Send one text, or a batch
      parameters:
        - {name: Idempotency-Key, in: header, description: A repeat with the same body gets the first answer., schema: {type: string, maxLength: 255}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Send"}}}}
      responses:
        "202": {description: Stored, content: {application/json: {schema: {$ref: "#/components/schemas/Sent"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listMessages
      summary: Search messages, newest first
      parameters:
        - {name: phone, in: query, schema: {type: string}}
        - {name: address, in: query, description: "A number, an email address, or MEDIUM:ADDRESS.", schema: {type: string}}
        - {name: medium, in: query, schema: {$ref: "#/components/schemas/Medium"}}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
        - {name: direction, in: query, schema: {type: string, enum: [outbound, inbound]}}
        - {name: campaign, in: query, schema: {type: string}}
        - {name: reference, in: query, schema: {type: string}}
        - {name: carrier_id, in: query, schema: {type: string}}
        - {name: since, in: query, schema: {type: string, format: date-time}}
        - {name: until, in: query, schema: {type: string, format: date-time}}
        - {name: country, in: query, schema: {type: string}}
        - {name: network, in: query, schema: {type: string}}
        - {name: province, in: query, schema: {type: string}}
        - {name: class, in: query, schema: {type: string}}
        - {name: template, in: query, schema: {type: string}}
        - {name: reason, in: query, schema: {type: string}}
        - {name: channel, in: query, description: Only for a tenant that may see its suppliers, schema: {type: string}}
        - {name: account, in: query, description: Only for a tenant that may see its suppliers, schema: {type: string}}
        - {name: attempt_since, in: query, description: Only messages with an attempt that began at or after this time. Use a report's since., schema: {type: string, format: date-time}}
        - {name: attempt_until, in: query, description: Only messages with an attempt that began before this time. Use a report's until., schema: {type: string, format: date-time}}
        - {name: outcome, in: query, description: Only messages with an attempt that a report counts under this outcome., schema: {type: string, enum: [delivered, failed, expired, unknown, cancelled, unconfirmed, pending]}}
        - {name: format, in: query, description: "csv gives every match, or as many as limit", schema: {type: string, enum: [json, csv]}}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Messages"}}, text/csv: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/messages/dry-run:
    post:
      operationId: dryRun
      summary: Check and price a request, and send nothing
      parameters:
        - {name: limit, in: query, description: "Quote only so many recipients. The totals still count all.", schema: {type: integer, minimum: 1, maximum: 1000}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Send"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/DryRun"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/messages/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getMessage
      summary: Get a message with its history
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/messages/{id}/cancel:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      operationId: cancelMessage
      summary: Cancel a message that has not left
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/messages/{id}/stop:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      operationId: stopMessage
      summary: Stop a plan, so that none of its later steps is sent
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/{user}:
    parameters: [{name: user, in: path, required: true, schema: {type: string}}]
    get:
      operationId: listInbox
      summary: List a user's inbox, newest first, at most 100 to a page
      parameters:
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/InboxItems"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/{user}/unread:
    parameters: [{name: user, in: path, required: true, schema: {type: string}}]
    get:
      operationId: countUnread
      summary: Count a user's unread messages, up to 10,000
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Unread"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/inbox/{user}/read:
    parameters: [{name: user, in: path, required: true, schema: {type: string}}]
    post:
      operationId: markRead
      summary: Mark messages as read
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/MarkRead"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Marked"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/dead-addresses:
    get:
      operationId: listDeadAddresses
      summary: List the addresses that suppliers have said do not exist
      parameters:
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/OptOuts"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/dead-addresses/{address}:
    parameters: [{name: address, in: path, required: true, schema: {type: string}}]
    delete:
      operationId: removeDeadAddress
      summary: Allow messages to an address that was reported as not existing
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /v1/replies:
    get:
      operationId: listReplies
      summary: List the replies that are not acknowledged, oldest first
      parameters:
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Replies"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/replies/ack:
    post:
      operationId: acknowledgeReplies
      summary: Take replies off the list
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Acknowledge"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Acknowledged"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/account:
    get:
      operationId: getAccount
      summary: Get the key's tenant, its settings and the key's scope
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Account"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/keys:
    post:
      operationId: createKey
      summary: Generate a key, which is shown only this once
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/KeyRequest"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/NewKey"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listKeys
      summary: List the generated keys, newest first
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Keys"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/keys/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    delete:
      operationId: revokeKey
      summary: Revoke a key
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /v1/webhook:
    get:
      operationId: getWebhook
      summary: Show the webhook
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/webhook/test:
    post:
      operationId: testWebhook
      summary: Make one signed call to the webhook, and say how it went
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/WebhookTest"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/webhook/failures:
    get:
      operationId: listWebhookFailures
      summary: List the events whose retries have run out, oldest first
      parameters:
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/FailedEvents"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/webhook/replay:
    post:
      operationId: replayWebhook
      summary: Deliver failed events again
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Replay"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Replayed"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/templates:
    post:
      operationId: applyForTemplate
      summary: Apply for a template
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewTemplate"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Template"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listTemplates
      summary: List templates
      parameters:
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Templates"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/templates/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getTemplate
      summary: Get a template
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Template"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteTemplate
      summary: Delete a template
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /v1/signatures:
    post:
      operationId: applyForSignature
      summary: Apply for a signature
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewSignature"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Signature"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listSignatures
      summary: List signatures
      parameters:
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Signatures"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/signatures/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getSignature
      summary: Get a signature
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Signature"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteSignature
      summary: Delete a signature
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /v1/opt-outs:
    post:
      operationId: addOptOuts
      summary: Stop marketing to numbers
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewOptOuts"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listOptOuts
      summary: List the numbers that have opted out
      parameters:
        - {name: number, in: query, description: Only this number or address., schema: {type: string}}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/OptOuts"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/opt-outs/{number}:
    parameters: [{name: number, in: path, required: true, schema: {type: string}}]
    delete:
      operationId: removeOptOut
      summary: Undo an opt-out that the tenant made
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /v1/campaigns:
    post:
      operationId: createCampaign
      summary: Start a campaign, or get the one that has the id
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewCampaign"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listCampaigns
      summary: List campaigns with their totals, running and paused ones first
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [running, paused, finished, cancelled]}}
        - {name: search, in: query, description: Part of an id or a name., schema: {type: string}}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Campaigns"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/campaigns/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getCampaign
      summary: Get a campaign with its totals
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/campaigns/{id}/pause:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      operationId: pauseCampaign
      summary: Pause a campaign
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/campaigns/{id}/resume:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      operationId: resumeCampaign
      summary: Resume a campaign
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/campaigns/{id}/cancel:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      operationId: cancelCampaign
      summary: Cancel a campaign
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/uploads:
    post:
      operationId: createUpload
      summary: Store a CSV or xlsx file of recipients, of up to 64 MiB
      parameters:
        - {name: name, in: query, description: The file's name., schema: {type: string}}
      requestBody: {required: true, content: {application/octet-stream: {schema: {type: string, description: The file's bytes.}}}}
      responses:
        "201": {description: Stored, content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listUploads
      summary: List uploads, newest first
      parameters:
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Uploads"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/uploads/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getUpload
      summary: Get an upload with its preview and progress
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteUpload
      summary: Delete an upload, and send no more of its rows
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/Problem"}
  /v1/uploads/{id}/table:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getUploadTable
      summary: Get a file's columns and first rows
      parameters:
        - {name: encoding, in: query, description: A CSV file's character set., schema: {type: string}}
        - {name: sheet, in: query, schema: {type: string}}
        - {name: phone_column, in: query, description: "A header, or a place from 1.", schema: {type: string}}
        - {name: columns, in: query, description: "Names for a file with no header, with commas between them.", schema: {type: string}}
        - {name: medium, in: query, schema: {$ref: "#/components/schemas/Medium"}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/UploadTable"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/uploads/{id}/preview:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      operationId: previewUpload
      summary: Check and price every row, and send nothing
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/UploadChoices"}}}}
      responses:
        "200": {description: Previewed or refused, content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}}
        "202": {description: Still checking, content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/uploads/{id}/send:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      operationId: sendUpload
      summary: Send what was previewed, or go on after a stop
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/UploadAgreement"}}}}
      responses:
        "202": {description: Under way or done, content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/uploads/{id}/skipped:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: listSkippedRows
      summary: List the rows that get no message
      parameters:
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
        - {name: format, in: query, schema: {type: string, enum: [json, csv]}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SkippedRows"}}, text/csv: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/reports/delivery:
    get:
      operationId: getDeliveryReport
      summary: Delivery rate, time to deliver and charges by any dimensions, by default for the last 24 hours
      description: >-
        Each dimension is also a filter with one value, where `(none)` asks for the empty one.
        `channel` and `account` are only for a tenant that may see its suppliers.
      parameters:
        - {name: by, in: query, description: "Dimensions with commas between them, such as network,campaign", schema: {type: string}}
        - {name: since, in: query, schema: {type: string, format: date-time}}
        - {name: until, in: query, schema: {type: string, format: date-time}}
        - {name: first_day, in: query, schema: {type: string, format: date}}
        - {name: last_day, in: query, schema: {type: string, format: date}}
        - {name: step, in: query, description: Splits each row into a series with this step., schema: {type: string, enum: [minute, hour, day]}}
        - {name: compare, in: query, description: Adds the same report for the period just before., schema: {type: string, enum: [previous]}}
        - {name: limit, in: query, description: Keeps the slices with the most attempts, schema: {type: integer, minimum: 1}}
        - {name: format, in: query, schema: {type: string, enum: [json, csv]}}
        - {name: medium, in: query, schema: {type: string}}
        - {name: channel, in: query, schema: {type: string}}
        - {name: account, in: query, schema: {type: string}}
        - {name: country, in: query, schema: {type: string}}
        - {name: network, in: query, schema: {type: string}}
        - {name: province, in: query, schema: {type: string}}
        - {name: class, in: query, schema: {type: string}}
        - {name: template, in: query, schema: {type: string}}
        - {name: campaign, in: query, schema: {type: string}}
        - {name: reason, in: query, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/DeliveryReport"}}, text/csv: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/usage:
    get:
      operationId: getUsage
      summary: Usage by day and label, by default for the month so far
      parameters:
        - {name: first_day, in: query, schema: {type: string, format: date}}
        - {name: last_day, in: query, schema: {type: string, format: date}}
        - {name: format, in: query, schema: {type: string, enum: [json, csv]}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Usage"}}, text/csv: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/messages/{id}/timeline:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getTimeline
      summary: List what happened to a message, in order
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Timeline"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/balance:
    get:
      operationId: getBalance
      summary: The prepaid balance
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Balance"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/statement:
    get:
      operationId: getStatement
      summary: Top-ups, corrections and charges by day, by default for the month so far
      parameters:
        - {name: first_day, in: query, schema: {type: string, format: date}}
        - {name: last_day, in: query, schema: {type: string, format: date}}
        - {name: currency, in: query, schema: {type: string}}
        - {name: format, in: query, schema: {type: string, enum: [json, csv]}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Statement"}}, text/csv: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/erase:
    post:
      operationId: eraseAddress
      summary: Erase one address and its texts from your data. Totals and opt-outs stay.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Person"}}}}
      responses:
        "200": {description: It is gone from every interface, content: {application/json: {schema: {$ref: "#/components/schemas/Erasure"}}}}
        "202": {description: It is still being erased, content: {application/json: {schema: {$ref: "#/components/schemas/Erasure"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/erasures/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getErasure
      summary: How far an erasure has come
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Erasure"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/export:
    post:
      operationId: exportAddress
      summary: A page of what is kept about one address, newest first
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ExportRequest"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Export"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/openapi.yaml:
    get:
      operationId: getOpenAPI
      summary: This document
      security: []
      responses:
        "200": {description: OK, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Problem"}
webhooks:
  event:
    post:
      summary: A final status or a reply, signed as Standard Webhooks specifies
      security: []
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}}
      responses:
        2XX: {description: Taken}
  notice:
    post:
      summary: A notice about your account, signed as other events are
      security: []
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Notice"}}}}
      responses: {2XX: {description: Taken}}
components:
  securitySchemes:
    key: {type: http, scheme: bearer}
  parameters:
    cursor: {name: cursor, in: query, description: "The value of next in the previous page.", schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
  responses:
    Problem:
      description: An RFC 9457 problem document
      headers:
        Retry-After: {description: "Seconds to wait, with rate_exceeded and with every 503.", schema: {type: integer}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Balance:
      type: object
      required: [tenant, prepaid, balance, reserved, currency, low_balance]
      properties:
        tenant: {type: string}
        prepaid: {type: boolean}
        balance: {type: string, description: What can still be spent}
        reserved: {type: string, description: "Set aside for messages under way, and already taken from balance"}
        currency: {type: string}
        low_balance: {type: string}
        state: {type: string, enum: [ok, low, exhausted]}
        other_currencies:
          type: array
          items: {type: object, required: [balance, reserved, currency], properties: {balance: {type: string}, reserved: {type: string}, currency: {type: string}}}
    Statement:
      type: object
      required: [tenant, currency, time_zone, first_day, last_day, opening_balance, entries, charges, top_ups, corrections, charged, reserved, closing_balance]
      properties:
        tenant: {type: string}
        currency: {type: string}
        time_zone: {type: string}
        first_day: {type: string, format: date}
        last_day: {type: string, format: date}
        opening_balance: {type: string}
        entries:
          type: array
          items:
            type: object
            required: [kind, at, day, amount, currency, reference]
            properties:
              kind: {type: string, enum: [top_up, correction]}
              at: {type: string, format: date-time}
              day: {type: string, format: date}
              amount: {type: string}
              currency: {type: string}
              reference: {type: string}
              note: {type: string}
              author: {type: string, description: Given only to operators}
        charges:
          type: array
          items: {type: object, required: [day, parts, amount], properties: {day: {type: string, format: date}, parts: {type: integer}, amount: {type: string}}}
        top_ups: {type: string}
        corrections: {type: string}
        charged: {type: string}
        reserved: {type: string}
        closing_balance: {type: string, description: opening_balance + top_ups + corrections - charged - reserved}
    Notice:
      type: object
      required: [type, timestamp, data]
      properties:
        type: {type: string, enum: [template.approved, template.rejected, signature.approved, signature.rejected, balance.low, balance.exhausted, webhook.test]}
        timestamp: {type: string, format: date-time}
        data:
          type: object
          properties: {name: {type: string}, version: {type: integer}, note: {type: string}, balance: {type: string}, low_balance: {type: string}, currency: {type: string}}
    Timeline:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/TimelineStep"}}
    TimelineStep:
      type: object
      additionalProperties: false
      required: [at, what]
      properties:
        at: {type: string, format: date-time}
        what: {type: string, description: "accepted, scheduled, held, attempt, carrier_accepted, carrier_refused, unanswered, receipt, or the final status."}
        account: {type: string, description: "Only if the tenant may see suppliers."}
        part: {type: integer}
        cause: {type: string}
        count: {type: integer, description: "Set when it happened several times in a row."}
        detail: {type: string}
    ID: {type: string, pattern: "^[0-9a-f]{16}$"}
    Money: {type: string, pattern: '^[0-9]+(\.[0-9]+)?$'}
    Class: {type: string, enum: [otp, transactional, marketing]}
    Status: {type: string, enum: [queued, sent, delivered, failed, expired, cancelled, unknown, received]}
    Numbers: {oneOf: [{type: string}, {type: array, minItems: 1, maxItems: 10000, items: {type: string}}]}
    Send: {oneOf: [{$ref: "#/components/schemas/SendOne"}, {$ref: "#/components/schemas/SendBatch"}]}
    ReasonText: {type: object, required: [en, zh], properties: {en: {type: string}, zh: {type: string}}}
    Medium: {type: string, enum: [sms, email, voice, wechat, push, inbox, rich]}
    MediumContent:
      type: object
      additionalProperties: false
      required: [text]
      properties:
        text: {type: string}
        subject: {type: string, maxLength: 255}
        html: {type: string}
        url: {type: string}
        language: {type: string}
        payload: {type: object, additionalProperties: {type: string}}
    TemplateBody:
      type: object
      additionalProperties: false
      properties:
        text: {type: string}
        subject: {type: string, maxLength: 255}
        html: {type: string}
        url: {type: string}
        language: {type: string}
    Step:
      type: object
      additionalProperties: false
      required: [medium, to, until, price, charged]
      properties:
        medium: {$ref: "#/components/schemas/Medium"}
        to: {type: string}
        until: {type: string, enum: [accepted, delivered, read]}
        state: {type: string, enum: [pending, started, skipped, unused]}
        wait: {type: number, description: Seconds.}
        price: {$ref: "#/components/schemas/Money"}
        charged: {type: boolean}
    InboxItem:
      type: object
      additionalProperties: false
      required: [id, text, read, created_at]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        text: {type: string}
        subject: {type: string, maxLength: 255}
        html: {type: string}
        url: {type: string}
        language: {type: string}
        payload: {type: object, additionalProperties: {type: string}}
        read: {type: boolean}
        created_at: {type: string, format: date-time}
    InboxItems:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/InboxItem"}}
        next: {type: string}
    Unread:
      type: object
      additionalProperties: false
      required: [unread]
      properties:
        unread: {type: integer}
    Marked:
      type: object
      additionalProperties: false
      required: [marked]
      properties:
        marked: {type: integer}
    MarkRead:
      type: object
      additionalProperties: false
      properties:
        ids: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/ID"}}
        all: {type: boolean}
    TLVs:
      type: array
      items:
        type: object
        additionalProperties: false
        required: [tag]
        properties:
          tag: {type: [string, integer], description: "A name, or a number such as 0x1400."}
          text: {type: string, description: "Give one of text and hex."}
          hex: {type: string}
    WAPPush:
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: {type: string}
        title: {type: string}
        action: {type: string, enum: [signal-none, signal-low, signal-medium, signal-high, delete, execute-low, execute-high, cache]}
        id: {type: string}
        expires_at: {type: string, format: date-time}
    MMSNotification:
      type: object
      additionalProperties: false
      required: [url, size]
      properties:
        url: {type: string}
        size: {type: integer, minimum: 1, description: "Bytes."}
        expires_in: {type: integer, minimum: 0, description: "Seconds."}
        subject: {type: string}
        class: {type: string, enum: [personal, advertisement, informational, auto]}
        transaction_id: {type: string}
    DraftFields:
      type: object
      anyOf: [{required: [to]}, {required: [addresses]}]
      properties:
        medium: {$ref: "#/components/schemas/Medium", description: "By default sms."}
        plan: {type: string, description: "A plan of steps to follow under one id, in place of a medium."}
        addresses: {type: object, propertyNames: {$ref: "#/components/schemas/Medium"}, additionalProperties: {type: string}, description: "The recipient's addresses for the plan's other media."}
        subject: {type: string, maxLength: 255, description: "For media that have one, such as email."}
        html: {type: string, description: "The HTML body of an email."}
        url: {type: string}
        language: {type: string}
        payload: {type: object, additionalProperties: {type: string}}
        to: {$ref: "#/components/schemas/Numbers", description: "A number such as +8613800138000, or a list of them. In another medium, its address."}
        from: {type: string, description: "The sender. By default the tenant's own."}
        from_ton: {type: integer, minimum: 0, maximum: 255, description: "The sender's type of number, when the inferred one is wrong."}
        from_npi: {type: integer, minimum: 0, maximum: 255, description: "The sender's numbering plan, when the inferred one is wrong."}
        text: {type: string, description: "Give one of text, data, template, wap_push and mms_notification."}
        data: {type: string, description: "Hexadecimal."}
        udh: {type: string, description: "Hexadecimal."}
        template: {type: string, description: "The name of an approved template."}
        variables: {type: object, additionalProperties: {type: string}, description: "The values of the template's variables."}
        wap_push: {$ref: "#/components/schemas/WAPPush"}
        mms_notification: {$ref: "#/components/schemas/MMSNotification"}
        tlvs: {$ref: "#/components/schemas/TLVs", description: "Optional parameters, as in SMPP."}
        channel: {type: string, description: "One of the channels that the tenant may choose."}
        flash: {type: boolean, description: "Shown at once, and not stored by the phone."}
        class: {$ref: "#/components/schemas/Class", description: "By default the tenant's. A code overtakes the rest, and only marketing heeds opt-outs."}
        send_at: {type: string, format: date-time, description: "It does not leave before this time."}
        valid_until: {type: string, format: date-time, description: "When to give up. Or give valid_for."}
        valid_for: {type: integer, description: "Seconds."}
        reference: {type: string, maxLength: 128, description: "Your own id, which comes back with the result and can be searched for."}
        label: {type: string, maxLength: 64, description: "A cost centre, by which usage is broken down."}
        campaign: {type: string, maxLength: 64, description: "A campaign's id."}
        callback_url: {type: string, maxLength: 2048, description: "Where this message's result goes, in place of the webhook."}
    Draft: {allOf: [{$ref: "#/components/schemas/DraftFields"}], unevaluatedProperties: false}
    SendOne: {allOf: [{$ref: "#/components/schemas/DraftFields"}], properties: {partial: {type: boolean}, check_lengths: {type: boolean}, once_per: {$ref: "#/components/schemas/OncePer"}}, unevaluatedProperties: false}
    SendBatch:
      type: object
      additionalProperties: false
      required: [messages]
      properties:
        messages: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/Draft"}}
        partial: {type: boolean, description: "Accept the rest even if some of the request is malformed."}
        check_lengths: {type: boolean, description: "Reject a number of a length that its country does not have."}
        once_per: {$ref: "#/components/schemas/OncePer"}
    OncePer: {type: string, enum: [phone, text], description: "Reject the phones that the campaign has reached before, or reached with the same text."}
    Sent:
      type: object
      additionalProperties: false
      required: [messages]
      properties:
        messages: {type: array, items: {$ref: "#/components/schemas/Accepted"}, description: "Those that are stored and will be sent."}
        rejected: {type: array, items: {$ref: "#/components/schemas/Rejected"}, description: "The recipients that get no message."}
    Accepted:
      type: object
      additionalProperties: false
      required: [id, to, parts]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        to: {type: string}
        parts: {type: integer}
    Rejected:
      type: object
      additionalProperties: false
      required: [index, to, code, detail]
      properties:
        index: {type: integer, description: "Counts recipients from 0, across the request."}
        to: {type: string}
        code: {type: string}
        field: {type: string}
        detail: {type: string}
    DryRun:
      type: object
      additionalProperties: false
      required: [messages, parts, price, currency]
      properties:
        messages: {type: array, items: {$ref: "#/components/schemas/Quote"}}
        rejected: {type: array, items: {$ref: "#/components/schemas/Rejected"}}
        parts: {type: integer}
        price: {$ref: "#/components/schemas/Money"}
        currency: {type: string}
        breakdown: {type: array, description: "With limit: every recipient that is not rejected, in order.", items: {$ref: "#/components/schemas/PriceGroup"}}
    PriceGroup:
      type: object
      description: Consecutive recipients that each take the same parts and price.
      additionalProperties: false
      required: [to, parts, price]
      properties:
        to: {type: array, items: {type: string}}
        parts: {type: integer}
        price: {$ref: "#/components/schemas/Money"}
    Quote:
      type: object
      additionalProperties: false
      required: [index, parts, to, from, medium, class, price]
      properties:
        medium: {$ref: "#/components/schemas/Medium"}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        index: {type: integer}
        parts: {type: integer}
        to: {type: string}
        from: {type: string}
        encoding: {type: string}
        class: {$ref: "#/components/schemas/Class"}
        price: {$ref: "#/components/schemas/Money"}
        text: {type: string, description: "Only on a draft's first quote."}
        rewrites: {type: array, items: {$ref: "#/components/schemas/Change"}}
    Change:
      description: One thing that a rewrite rule would do.
      type: object
      additionalProperties: false
      required: [scope, rule, field]
      properties:
        scope: {type: string, enum: [tenant, route, channel]}
        of: {type: string, description: "Whose rule it is. A route or channel is named only if the tenant may see suppliers."}
        rule: {type: integer, description: "Counts from 1."}
        name: {type: string}
        field: {type: string, enum: [from, to, text, tlv]}
        before: {type: string, description: "For the text, only the characters that are replaced."}
        after: {type: string}
    Message:
      type: object
      additionalProperties: false
      required: [id, direction, status, final, possible_duplicate, tenant, from, to, parts, created_at, attempts]
      properties:
        medium: {$ref: "#/components/schemas/Medium"}
        plan: {type: string}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        stopped: {type: boolean}
        bodies: {type: object, propertyNames: {$ref: "#/components/schemas/Medium"}, additionalProperties: {$ref: "#/components/schemas/MediumContent"}}
        id: {$ref: "#/components/schemas/ID"}
        direction: {type: string, enum: [outbound, inbound]}
        status: {$ref: "#/components/schemas/Status"}
        final: {type: boolean, description: "True once the status has been reported."}
        possible_duplicate: {type: boolean, description: "It was sent again after a link failed, so it may have arrived twice."}
        tenant: {type: string}
        from: {type: string}
        to: {type: string}
        via: {type: string, description: "The way in. For a reply it is the channel, if the tenant may see suppliers."}
        text_not_kept: {type: boolean, description: "In place of content that is erased or too old, or that its class does not keep, as otp by default."}
        erased: {type: boolean, description: "The person's addresses have been erased, and are empty."}
        reason: {type: string}
        reason_code: {type: string, description: "Why it did not arrive, as a stable name. More may be added."}
        reason_text: {$ref: "#/components/schemas/ReasonText"}
        text: {type: string}
        data: {type: string}
        udh: {type: string}
        tlvs: {$ref: "#/components/schemas/TLVs"}
        flash: {type: boolean}
        incomplete: {type: boolean}
        class: {$ref: "#/components/schemas/Class"}
        parts: {type: integer}
        price: {$ref: "#/components/schemas/Money", description: "For all its parts. It is present once it is owed."}
        currency: {type: string}
        reference: {type: string}
        label: {type: string}
        campaign: {type: string}
        template: {type: string}
        created_at: {type: string, format: date-time}
        send_at: {type: string, format: date-time}
        valid_until: {type: string, format: date-time}
        done_at: {type: string, format: date-time}
        attempts: {type: array, items: {$ref: "#/components/schemas/Attempt"}, description: "One for each carrier account that tried it."}
    Attempt:
      type: object
      additionalProperties: false
      required: [from, started_at, parts]
      properties:
        medium: {$ref: "#/components/schemas/Medium"}
        step: {type: integer, description: "Counts the steps of a plan from 1."}
        channel: {type: string, description: "Only if the tenant may see suppliers."}
        account: {type: string, description: "Only if the tenant may see suppliers."}
        from: {type: string}
        left_out: {type: array, items: {type: string}, description: "The sender's TLVs and fields that this channel does not carry."}
        rewritten:
          description: How it left, when a rewrite rule applied.
          type: object
          additionalProperties: false
          properties:
            to: {type: string}
            transliterated: {type: boolean}
            text: {type: string}
            tlvs: {type: array, items: {type: string}, description: "Only if the tenant may see suppliers."}
        started_at: {type: string, format: date-time}
        parts: {type: array, items: {$ref: "#/components/schemas/Part"}}
    Part:
      type: object
      additionalProperties: false
      required: [number, state]
      properties:
        number: {type: integer}
        state: {type: string, enum: [pending, sending, in_doubt, refused, accepted, reported]}
        carrier_id: {type: string}
        code: {type: string}
        answered_at: {type: string, format: date-time}
        code_number: {type: integer}
        retries: {type: integer}
        throttles: {type: integer}
        unanswered: {type: integer}
        receipt: {$ref: "#/components/schemas/Receipt"}
    Receipt:
      type: object
      additionalProperties: false
      required: [id, state, at]
      properties:
        read: {type: boolean}
        id: {type: string}
        state: {type: string}
        carrier_status: {type: string}
        carrier_error: {type: string}
        at: {type: string, format: date-time}
    Reply:
      type: object
      additionalProperties: false
      required: [id, message_id, from, to, received_at]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        message_id: {$ref: "#/components/schemas/ID"}
        from: {type: string}
        to: {type: string}
        text: {type: string}
        data: {type: string}
        udh: {type: string}
        tlvs: {$ref: "#/components/schemas/TLVs"}
        flash: {type: boolean}
        incomplete: {type: boolean}
        received_at: {type: string, format: date-time}
    Acknowledge:
      type: object
      additionalProperties: false
      required: [ids]
      properties:
        ids: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/ID"}}
    Acknowledged:
      type: object
      additionalProperties: false
      required: [acknowledged]
      properties:
        acknowledged: {type: integer}
    NewTemplate:
      type: object
      additionalProperties: false
      required: [name, text]
      properties:
        bodies: {type: object, propertyNames: {$ref: "#/components/schemas/Medium"}, additionalProperties: {$ref: "#/components/schemas/TemplateBody"}}
        plan: {type: string}
        name: {type: string}
        text: {type: string}
        class: {$ref: "#/components/schemas/Class"}
        types: {$ref: "#/components/schemas/VariableTypes"}
    VariableTypes: {type: object, additionalProperties: {type: string, enum: [code, short, text, link, any]}}
    Template:
      type: object
      additionalProperties: false
      required: [tenant, name, version, text, class, state, applied]
      properties:
        version: {type: integer}
        successor: {$ref: "#/components/schemas/TemplateSuccessor"}
        bodies: {type: object, propertyNames: {$ref: "#/components/schemas/Medium"}, additionalProperties: {$ref: "#/components/schemas/TemplateBody"}}
        plan: {type: string}
        tenant: {type: string}
        name: {type: string}
        text: {type: string}
        class: {$ref: "#/components/schemas/Class"}
        types: {$ref: "#/components/schemas/VariableTypes"}
        variables: {type: array, items: {type: string}}
        state: {type: string, enum: [pending, approved, rejected]}
        applied: {type: string, format: date-time}
        reviewed: {type: string, format: date-time}
        note: {type: string}
    TemplateSuccessor:
      type: object
      additionalProperties: false
      required: [tenant, name, version, text, class, state, applied]
      properties:
        tenant: {type: string}
        name: {type: string}
        version: {type: integer}
        text: {type: string}
        class: {$ref: "#/components/schemas/Class"}
        bodies: {type: object, propertyNames: {$ref: "#/components/schemas/Medium"}, additionalProperties: {$ref: "#/components/schemas/TemplateBody"}}
        plan: {type: string}
        types: {$ref: "#/components/schemas/VariableTypes"}
        variables: {type: array, items: {type: string}}
        state: {type: string, enum: [pending, rejected]}
        applied: {type: string, format: date-time}
        reviewed: {type: string, format: date-time}
        note: {type: string}
    Scope: {type: string, enum: [read, send, manage], description: Each includes the ones before it.}
    KeyRequest:
      type: object
      additionalProperties: false
      properties:
        name: {type: string}
        scope: {$ref: "#/components/schemas/Scope"}
        expires_at: {type: string, format: date-time, description: "By default, and at the latest, that of the calling key."}
    Key:
      type: object
      additionalProperties: false
      required: [id, name, scope, created_at, created_by]
      properties:
        id: {type: string}
        name: {type: string}
        scope: {$ref: "#/components/schemas/Scope"}
        created_at: {type: string, format: date-time}
        created_by: {type: string, description: "operator, api_key, or the id of the key that made this one."}
        expires_at: {type: string, format: date-time}
        expired: {type: boolean}
        last_used_at: {type: string, format: date-time}
    NewKey:
      type: object
      additionalProperties: false
      required: [api_key, id, name, scope, created_at, created_by]
      properties:
        api_key: {type: string}
        callback_secret: {type: string, description: "What signs calls to a callback_url, for a tenant with no secret in its settings."}
        id: {type: string}
        name: {type: string}
        scope: {$ref: "#/components/schemas/Scope"}
        created_at: {type: string, format: date-time}
        created_by: {type: string, description: "operator, api_key, or the id of the key that made this one."}
        expires_at: {type: string, format: date-time}
    Keys:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Key"}}
    Account:
      type: object
      additionalProperties: false
      required: [tenant, scope, prepaid, currency, suspended, senders, class, require_template, require_signature]
      properties:
        tenant: {type: string}
        scope: {$ref: "#/components/schemas/Scope"}
        key: {$ref: "#/components/schemas/Key"}
        prepaid: {type: boolean}
        currency: {type: string}
        suspended: {type: boolean}
        senders: {type: array, items: {type: string}}
        signature: {type: string}
        class: {$ref: "#/components/schemas/Class"}
        require_template: {type: boolean}
        require_signature: {type: boolean}
        webhook_url: {type: string}
    Webhook:
      type: object
      additionalProperties: false
      required: [configured]
      properties:
        configured: {type: boolean}
        url: {type: string, description: Without its login and query.}
        format: {type: string, enum: [standard, kannel, jasmin]}
    WebhookTest:
      type: object
      additionalProperties: false
      required: [delivered, milliseconds]
      properties:
        delivered: {type: boolean}
        milliseconds: {type: integer}
        cause: {type: string}
        detail: {type: string}
    FailedEvent:
      type: object
      additionalProperties: false
      required: [id, type, created_at, failures, last_error]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        type: {type: string}
        message: {$ref: "#/components/schemas/ID"}
        created_at: {type: string, format: date-time}
        failures: {type: integer}
        cause: {type: string}
        last_error: {type: string}
    FailedEvents:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/FailedEvent"}}
        next: {type: string}
    Replay:
      type: object
      additionalProperties: false
      properties:
        ids: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/ID"}}
        all: {type: boolean}
    Replayed:
      type: object
      additionalProperties: false
      required: [replayed]
      properties:
        replayed: {type: integer}
        more: {type: boolean, description: Set when there were too many for one request.}
    NewSignature:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
    Signature:
      type: object
      additionalProperties: false
      required: [tenant, name, state, applied]
      properties:
        tenant: {type: string}
        name: {type: string}
        state: {type: string, enum: [pending, approved, rejected]}
        applied: {type: string, format: date-time}
        reviewed: {type: string, format: date-time}
        note: {type: string}
    NewOptOuts:
      type: object
      additionalProperties: false
      required: [numbers]
      properties:
        numbers: {$ref: "#/components/schemas/Numbers"}
    OptOut:
      type: object
      additionalProperties: false
      required: [number, added]
      properties:
        number: {type: string}
        added: {type: string, format: date-time}
        by: {type: string, enum: [phone, tenant, operator]}
    NewCampaign:
      type: object
      additionalProperties: false
      required: [id]
      properties:
        id: {type: string}
        name: {type: string}
        resume_state: {type: string, description: "The sender's own note, of up to 1,024 bytes. It replaces the campaign's."}
    Campaign:
      type: object
      additionalProperties: false
      required: [tenant, id, state, totals]
      properties:
        tenant: {type: string}
        id: {type: string}
        name: {type: string}
        state: {type: string, enum: [running, paused, finished, cancelled]}
        resume_state: {type: string}
        created: {type: string, format: date-time}
        totals: {$ref: "#/components/schemas/Totals"}
    Totals:
      type: object
      additionalProperties: false
      required: [accepted, sent, delivered, failed, expired, cancelled, unknown, pending]
      properties:
        accepted: {type: integer}
        sent: {type: integer}
        delivered: {type: integer}
        failed: {type: integer}
        expired: {type: integer}
        cancelled: {type: integer}
        unknown: {type: integer}
        unconfirmed: {type: integer, description: Sent with no receipt asked for.}
        pending: {type: integer}
    Upload:
      type: object
      additionalProperties: false
      required: [id, name, bytes, state, created]
      properties:
        id: {type: string}
        name: {type: string}
        bytes: {type: integer}
        state: {type: string, enum: [uploaded, checking, refused, previewed, sending, paused, stopped, sent, cancelled]}
        created: {type: string, format: date-time}
        expires: {type: string, format: date-time}
        sent_before: {type: string, description: "The campaign of an earlier upload with the same bytes."}
        choices: {$ref: "#/components/schemas/UploadChoices"}
        checked: {type: integer, description: "The rows of a preview under way."}
        preview: {$ref: "#/components/schemas/UploadPreview"}
        campaign: {type: string, description: "Once it has been sent."}
        progress: {$ref: "#/components/schemas/UploadProgress"}
        waiting: {type: string, description: "The code of the temporary refusal for which sending waits."}
        problem: {$ref: "#/components/schemas/UploadProblem"}
    Uploads:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Upload"}}
        next: {type: string}
    UploadChoices:
      type: object
      additionalProperties: false
      properties:
        encoding: {type: string}
        sheet: {type: string}
        phone_column: {type: string, description: "A header, or a place from 1."}
        columns: {type: array, items: {type: string}}
        medium: {$ref: "#/components/schemas/Medium"}
        text: {type: string, description: "It may name columns, as in {name}."}
        template: {type: string}
        variables: {type: object, additionalProperties: {type: string}, description: Values for all rows.}
        subject: {type: string}
        html: {type: string}
        repeat_phones: {type: boolean}
        allow_empty: {type: boolean}
        from: {type: string}
        class: {$ref: "#/components/schemas/Class"}
        plan: {type: string}
        send_at: {type: string, format: date-time}
        valid_for: {type: integer, description: "Seconds."}
        label: {type: string}
        campaign: {type: string, description: "By default a new one."}
    UploadPreview:
      type: object
      additionalProperties: false
      required: [version, campaign, earlier, samples, price, currency, rows, messages, parts, repeated, already_sent, excluded, hidden, bad]
      properties:
        version: {type: integer}
        campaign: {type: string}
        earlier: {type: integer, description: "The messages that the campaign has already."}
        samples: {type: array, items: {$ref: "#/components/schemas/Quote"}}
        price: {$ref: "#/components/schemas/Money"}
        currency: {type: string}
        hidden_sheets: {type: array, items: {type: string}}
        rows: {type: integer}
        messages: {type: integer}
        parts: {type: integer}
        repeated: {type: integer, description: "Rows with the phone and the text of an earlier one."}
        already_sent: {type: integer}
        excluded: {type: integer, description: "Opted out or blocked."}
        hidden: {type: integer}
        bad: {type: integer}
    UploadProgress:
      type: object
      additionalProperties: false
      required: [rows, messages, parts, repeated, already_sent, excluded, hidden, bad]
      properties:
        rows: {type: integer}
        messages: {type: integer}
        parts: {type: integer}
        repeated: {type: integer, description: "Rows with the phone and the text of an earlier one."}
        already_sent: {type: integer}
        excluded: {type: integer, description: "Opted out or blocked."}
        hidden: {type: integer}
        bad: {type: integer}
    UploadAgreement:
      type: object
      additionalProperties: false
      properties:
        version: {type: integer, description: "The version of the preview that you agree to."}
    UploadProblem:
      type: object
      additionalProperties: false
      required: [code, detail]
      properties:
        code: {type: string}
        field: {type: string, description: "The choice to change."}
        detail: {type: string}
    UploadTable:
      type: object
      additionalProperties: false
      required: [columns, rows]
      properties:
        sheets: {type: array, items: {type: string}}
        sheet: {type: string}
        columns: {type: array, items: {$ref: "#/components/schemas/UploadColumn"}}
        phone_column: {type: integer, description: "From 1."}
        rows: {type: array, items: {$ref: "#/components/schemas/UploadRow"}}
        problem: {$ref: "#/components/schemas/UploadProblem"}
    UploadColumn:
      type: object
      additionalProperties: false
      required: [variable]
      properties:
        name: {type: string}
        variable: {type: string, description: "What goes between braces in a text."}
    UploadRow:
      type: object
      additionalProperties: false
      required: [line, cells]
      properties:
        line: {type: integer}
        cells: {type: array, items: {type: string}}
    SkippedRow:
      type: object
      additionalProperties: false
      required: [line, to, code, detail]
      properties:
        line: {type: integer}
        to: {type: string}
        code: {type: string}
        detail: {type: string}
    SkippedRows:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/SkippedRow"}}
        next: {type: string}
    DeliveryReport:
      type: object
      additionalProperties: false
      required: [since, until, items, total, omitted, time_zone, by, dimensions]
      properties:
        since: {type: string, format: date-time}
        until: {type: string, format: date-time}
        starts: {type: array, items: {type: string, format: date-time}, description: The start of each step of the series.}
        items: {type: array, items: {$ref: "#/components/schemas/DeliveryRow"}}
        total: {$ref: "#/components/schemas/DeliveryRow"}
        omitted: {type: integer, description: The slices that the limit has left out}
        time_zone: {type: string}
        step: {type: string, enum: [minute, hour, day]}
        by: {type: array, items: {type: string}}
        dimensions: {type: array, items: {type: string}, description: The dimensions that this tenant may ask for.}
        previous: {$ref: "#/components/schemas/DeliveryPeriod"}
    DeliveryPeriod:
      type: object
      additionalProperties: false
      required: [since, until, items, total, omitted]
      properties:
        since: {type: string, format: date-time}
        until: {type: string, format: date-time}
        starts: {type: array, items: {type: string, format: date-time}, description: The start of each step of the series.}
        items: {type: array, items: {$ref: "#/components/schemas/DeliveryRow"}}
        total: {$ref: "#/components/schemas/DeliveryRow"}
        omitted: {type: integer, description: The slices that the limit has left out}
    DeliveryRow:
      type: object
      additionalProperties: false
      required: [attempts, delivered, failed, expired, unknown, cancelled, unconfirmed, pending, charged_parts, money]
      properties:
        at: {type: string, format: date-time, description: The start of its step in a series}
        medium: {type: string}
        channel: {type: string}
        account: {type: string}
        country: {type: string}
        network: {type: string}
        network_name: {type: string}
        province_text: {type: object, required: [en, zh], properties: {en: {type: string}, zh: {type: string}}}
        reason_text: {$ref: "#/components/schemas/ReasonText"}
        province: {type: string}
        class: {type: string}
        template: {type: string}
        campaign: {type: string}
        reason: {type: string}
        attempts: {type: integer}
        delivered: {type: integer}
        failed: {type: integer}
        expired: {type: integer}
        unknown: {type: integer}
        cancelled: {type: integer}
        unconfirmed: {type: integer}
        pending: {type: integer}
        charged_parts: {type: integer}
        delivery_rate: {type: number, description: "Delivered as a share of delivered, failed, expired and unknown"}
        p50_seconds: {type: number}
        p95_seconds: {type: number}
        money:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [currency, charge]
            properties:
              currency: {type: string}
              charge: {type: string}
    Usage:
      type: object
      additionalProperties: false
      required: [time_zone, items]
      properties:
        time_zone: {type: string}
        items: {type: array, items: {$ref: "#/components/schemas/UsageRow"}}
    UsageRow:
      type: object
      additionalProperties: false
      required: [day, tenant, label, currency, accepted, sent, delivered, failed, expired, cancelled, unknown, replies, charged_parts, charge]
      properties:
        medium: {$ref: "#/components/schemas/Medium"}
        day: {type: string, format: date}
        tenant: {type: string}
        label: {type: string}
        currency: {type: string}
        accepted: {type: integer}
        sent: {type: integer}
        delivered: {type: integer}
        failed: {type: integer}
        expired: {type: integer}
        cancelled: {type: integer}
        unknown: {type: integer}
        unconfirmed: {type: integer, description: Sent with no receipt asked for.}
        pending: {type: integer}
        replies: {type: integer}
        charged_parts: {type: integer}
        charge: {$ref: "#/components/schemas/Money"}
    Messages:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Message"}}
        next: {type: string}
        searched_to: {type: string, format: date-time, description: How far back the search has got. It comes with next.}
        refusals: {$ref: "#/components/schemas/Refusals"}
    Refusals:
      type: object
      description: The refused messages to an address. They come with the first page of a search for it.
      additionalProperties: false
      required: [items, gaps, kept_since]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Refusal"}}
        more: {type: boolean, description: There are older ones; narrow the search with until.}
        kept_since: {type: string, format: date-time, description: Nothing is known of the time before.}
        gaps:
          type: array
          description: Times in which a refusal may have left no record.
          items:
            type: object
            additionalProperties: false
            required: [tenant, since, until, dropped, unread]
            properties:
              tenant: {type: string}
              since: {type: string, format: date-time}
              until: {type: string, format: date-time}
              dropped: {type: integer, description: Refusals that were not recorded because too many came at once.}
              unread: {type: integer, description: Requests that were refused before their recipients were read.}
    Refusal:
      type: object
      description: All the refusals of one hour that were alike.
      additionalProperties: false
      required: [tenant, to, via, code, count, first_at, last_at]
      properties:
        tenant: {type: string}
        to: {type: string}
        via: {type: string}
        code: {type: string}
        count: {type: integer}
        first_at: {type: string, format: date-time}
        last_at: {type: string, format: date-time}
    Replies:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Reply"}}
        next: {type: string}
    Templates:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Template"}}
        next: {type: string}
    Signatures:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Signature"}}
        next: {type: string}
    OptOuts:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/OptOut"}}
        next: {type: string}
    Campaigns:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Campaign"}}
        next: {type: string}
    Event:
      type: object
      additionalProperties: false
      required: [type, timestamp, data]
      properties:
        type: {type: string}
        timestamp: {type: string, format: date-time}
        data: {$ref: "#/components/schemas/EventData"}
    EventData:
      type: object
      additionalProperties: false
      required: [id, status, from, to, parts]
      properties:
        medium: {$ref: "#/components/schemas/Medium"}
        id: {$ref: "#/components/schemas/ID"}
        status: {$ref: "#/components/schemas/Status"}
        from: {type: string}
        to: {type: string}
        reference: {type: string}
        reason: {type: string}
        reason_code: {type: string, description: "Why it did not arrive, as a stable name. More may be added."}
        reason_text: {$ref: "#/components/schemas/ReasonText"}
        carrier_status: {type: string}
        carrier_error: {type: string}
        parts: {type: integer}
        possible_duplicate: {type: boolean}
        text: {type: string}
        data: {type: string}
        udh: {type: string}
        tlvs: {$ref: "#/components/schemas/TLVs"}
        flash: {type: boolean}
        incomplete: {type: boolean}
        keyword: {type: string, description: "The name of the keyword that a reply matched."}
    Problem:
      type: object
      additionalProperties: false
      required: [type, title, detail, code, status]
      properties:
        type: {type: string}
        title: {type: string}
        detail: {type: string}
        code: {type: string}
        field: {type: string}
        status: {type: integer}
    Person:
      type: object
      additionalProperties: false
      required: [address]
      properties:
        address: {type: string, description: "A phone number, an email address, or another medium's, as in inbox:42."}
    ExportRequest:
      type: object
      additionalProperties: false
      required: [address]
      properties:
        address: {type: string}
        cursor: {type: string, description: "The value of next in the previous page."}
    Export:
      type: object
      required: [address, messages, lists, refusals]
      properties:
        address: {type: string}
        messages: {type: array, items: {$ref: "#/components/schemas/Message"}}
        lists:
          type: array
          description: The lists that it is on. Only the first page has them.
          items: {type: object, required: [list], properties: {list: {enum: [opt-outs, dead-addresses]}, tenant: {type: string}}}
        refusals: {type: array, description: Only the first page has them., items: {$ref: "#/components/schemas/Refusal"}}
        next: {type: string}
    Erasure:
      type: object
      required: [id, state, requested_at, messages, cancelled, uploads]
      properties:
        id: {type: string}
        state: {enum: [erasing, erased, purged], description: "Erased is gone from every interface, and purged from the store's files too."}
        tenant: {type: string}
        requested_at: {type: string, format: date-time}
        erased_at: {type: string, format: date-time}
        messages: {type: integer}
        cancelled: {type: integer, description: "Those of the messages that had yet to leave, and never will."}
        uploads: {type: integer}
