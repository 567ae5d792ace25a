// How types flow through Svelte's runes and stores. `$cart` has the members of what `cart` holds.

interface SvelteStore<T> {
  set(value: T): void;
  subscribe(listener: (value: T) => void): () => void;
  update(change: (value: T) => T): void;
}

declare function $bindable<T>(fallback?: T): T;
declare function $derived<T>(value: T): T;
declare function $state<T>(initial?: T): T;

declare module "svelte/store" {
  type Readable = SvelteStore;
  type Writable = SvelteStore;

  function get<T>(store: SvelteStore<T>): T;
  function readable<T>(initial?: T, start?): SvelteStore<T>;
  function writable<T>(initial?: T, start?): SvelteStore<T>;
}
