// Prints each result of a subscription, as the reference client gets it.
import { createClient } from "graphql-ws";

const [url, query] = process.argv.slice(2);
for await (const result of createClient({ url, keepAlive: 100 }).iterate({ query })) {
  console.log(JSON.stringify(result));
}
