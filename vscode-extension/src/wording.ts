/** Text for the user, made from values that came from elsewhere. */

/** A notification turns `[text](command:...)` into a live link, and a docstring can hold one. */
export function withoutLinks(text: string): string {
  return text.replace(/\]\((?=https?:|command:|file:)/gi, "] (");
}

/** Drops the publisher of a hub id, or the parents of a folder. */
export function shortModelName(model: string): string {
  return model.split(/[\\/]/).findLast(Boolean) ?? model;
}

/** Leaves out a user name, a password and a query, any of which may be a secret. */
export function shownAddress(address: string): string {
  return address.replace(/(?<=\/\/)[^/]*@/, "").replace(/[?#].*/, "");
}
