// Discovers the things at a directory, and reads, observes and works the first that has co2.
const { Servient } = require("@node-wot/core");
const { HttpClientFactory } = require("@node-wot/binding-http");

async function observed(thing, formIndex) {
  return new Promise((resolve, reject) =>
    thing
      .observeProperty("co2", async (output) => resolve(await output.value()), reject, { formIndex })
      .catch(reject),
  );
}

async function main() {
  const servient = new Servient();
  servient.addClientFactory(new HttpClientFactory());
  const wot = await servient.start();
  const descriptions = [];
  for await (const each of await wot.exploreDirectory(process.argv[2])) descriptions.push(each);
  const consumed = () => wot.consume(descriptions.find((each) => each.properties.co2));
  const thing = await consumed();
  const [streamed, polled] = [await observed(thing, 1), await observed(await consumed(), 2)];
  const read = await (await thing.readProperty("co2")).value();
  await thing.invokeAction("retire");
  console.log(JSON.stringify({ found: descriptions.length, read, streamed, polled }));
  process.exit(0);
}

main();
