// Requests on the person's behalf. One that finds them signed out is made again once they have signed in.
import { author, signIn } from "./person.js";
import { queryText } from "./places.js";
import { request } from "./requests.js";

export async function call(method, path, body, headers) {
  try {
    return await request(method, path, body, headers);
  } catch (error) {
    if (error.status !== 401) throw error;
    await signIn();
    return request(method, path, body, headers);
  }
}

export const get = async (path, query = {}) => (await call("GET", `api/${path}${queryText(query)}`)).json();

export async function send(method, path, body) {
  const headers = { "fishway-author": encodeURIComponent(await author()) };
  return (await call(method, `api/${path}`, body, headers)).json();
}

// An image or a video gives no reason when it fails, so the server is asked again.
export const whyNot = (url) =>
  call("GET", url, null, { range: "bytes=0-0" }).then(
    () => "This browser cannot show it. Try again, or use Chrome, Edge, Firefox or Safari.",
    (error) => error.message,
  );
