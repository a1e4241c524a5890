// Reads nodes with node-opcua, and prints them as JSON: node read_nodes.mjs MODULES URL PKI_FOLDER POLICY NODE...
import { createRequire } from "node:module";

const [modules, url, folder, securityPolicy, ...nodes] = process.argv.slice(2);
const require = createRequire(`${modules}/node-opcua-client/`);
const { AttributeIds, OPCUAClient } = require(`${modules}/node-opcua-client`);
const { OPCUACertificateManager } = require("node-opcua-certificate-manager");

const client = OPCUAClient.create({
  securityMode: "SignAndEncrypt",
  securityPolicy,
  connectionStrategy: { maxRetry: 0 },
  clientCertificateManager: new OPCUACertificateManager({ rootFolder: folder, automaticallyAcceptUnknownCertificate: true }),
});
let answer;
try {
  await client.connect(url);
  const session = await client.createSession();
  const values = await session.read(nodes.map((node) => ({ nodeId: `ns=2;s=${node}`, attributeId: AttributeIds.Value })));
  answer = values.map((each) => [each.value.value, each.statusCode.name]);
  await session.close();
} catch (error) {
  answer = error.message;
}
console.log(`\n${JSON.stringify(answer)}`);
process.exit(0);
