// Holds the caller's key for as long as the tab is open, and keeps the views' state apart for each tenant.

import {ROOT} from "./root.js";

// Two services under one host must not be sent each other's keys.
const STORED_AS = `warpline.key ${ROOT.pathname}`;

let owner = "";

export const currentKey = () => sessionStorage.getItem(STORED_AS);

/** @param {string | null} key */
export function useKey(key) {
  if (key === null) sessionStorage.removeItem(STORED_AS);
  else sessionStorage.setItem(STORED_AS, key);
}

/**
 * @param {Caller} caller whose state {@link remembered} gives from now on
 * @returns whether that takes the place of another's
 */
export function workAs(caller) {
  const before = owner;
  owner = `${caller.tenant} ${caller.name}`;
  return before !== "" && before !== owner;
}

/**
 * State that outlives a change of view. Each tenant has its own, so another key never shows it.
 *
 * @template State
 * @param {() => State} create
 * @returns {() => State}
 */
export function remembered(create) {
  const byOwner = new Map();
  return () => entryOf(byOwner, owner, create);
}

/** @type {<Key, State>(states: Map<Key, State>, key: Key, create: () => State) => State} */
export function entryOf(states, key, create) {
  const state = states.get(key) ?? create();
  states.set(key, state);
  return state;
}
