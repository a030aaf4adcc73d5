// The warning that the lead gets before anything shows them opinions that they are blind to.

import { UNBLINDS } from "./api.js";
import { choose } from "./dom.js";
import { sentence } from "./words.js";

/**
 * Calls `send` with no more keys for its request. If that would unblind, it asks, and calls it again
 * with the keys of the choice. Resolves to null if the user cancels.
 */
export async function warnBeforeUnblinding(send, alternatives = []) {
  try {
    return await send({});
  } catch (error) {
    if (error.status !== UNBLINDS) throw error;
    const choices = [...alternatives, ["Unblind me and go on", { unblind: true }]];
    const keys = await choose("This would unblind you", sentence(error.message), choices);
    return keys && send(keys);
  }
}
