// What inference must know of the standard library: how types flow through it, and no more.
// The file is read by codalog alone. Names like `__next__` stand for syntax, such as a loop.

type Partial<T> = T;
type Required<T> = T;
type Readonly<T> = T;
type NonNullable<T> = T;
type NoInfer<T> = T;
type Pick<T> = T;
type Omit<T> = T;
type Exclude<T> = T;
type Extract<T> = T;
type ReadonlyArray = Array;
type ArrayLike = Array;
type ReadonlyMap = Map;
type ReadonlySet = Set;
type PromiseLike = Promise;
type AsyncIterable = Iterable;
type IterableIterator = Iterator;
type AsyncIterator = Iterator;
type AsyncIterableIterator = Iterator;
type Generator = Iterator;
type AsyncGenerator = Iterator;

/** The parameter `this: T` of a function type. */
interface __This__<T> {}

/** The result `value is T`. */
interface __Guard__<T> extends Boolean {
  __narrowed__(): T;
}

interface Object {
  hasOwnProperty(key): boolean;
  toString(): string;
  valueOf();
}

interface ObjectConstructor {
  assign<A, B, C>(target: A, first?: B, second?: C): A & B & C;
  create<T>(prototype: T): T;
  entries<V>(table: Record<string, V>): [string, V][];
  freeze<T>(value: T): T;
  keys(table): string[];
  seal<T>(value: T): T;
  values<V>(table: Record<string, V>): V[];
}

declare const Object: ObjectConstructor;
declare function structuredClone<T>(value: T): T;

interface Record<K, V> {
  [key: string]: V;
}

interface Iterable<T> {
  [Symbol.iterator](): Iterator<T>;
}

interface Iterator<T> extends Iterable<T> {
  __next__(): T;
  next(): IteratorResult<T>;
}

interface IteratorResult<T> {
  value: T;
}

declare class Promise<T> {
  static all<A, B, C, D, E>(
    values: [Promise<A> | A, Promise<B> | B, Promise<C> | C, Promise<D> | D, Promise<E> | E],
  ): Promise<[A, B, C, D, E]>;
  static all<U>(values: Iterable<Promise<U> | U>): Promise<U[]>;
  static race<U>(values: Iterable<Promise<U> | U>): Promise<U>;
  static resolve<U>(value?: Promise<U> | U): Promise<U>;
  __await__(): T;
  catch(handle): Promise<T>;
  finally(handle): Promise<T>;
  then<U>(next: (value: T) => Promise<U> | U, handle?): Promise<U>;
}

declare class Array<T> implements Iterable<T> {
  static from<U>(items: Iterable<U>): U[];
  static from<U, V>(items: Iterable<U>, change: (item: U) => V): V[];
  [index: number]: T;
  at(index): T;
  concat(...more): T[];
  entries(): Iterator<[number, T]>;
  every(test: (item: T) => boolean): boolean;
  filter(test: (item: T) => boolean): T[];
  find(test: (item: T) => boolean): T;
  findIndex(test: (item: T) => boolean): number;
  findLast(test: (item: T) => boolean): T;
  flatMap<U>(change: (item: T) => U[] | U): U[];
  forEach(visit: (item: T) => void): void;
  join(separator?): string;
  map<U>(change: (item: T) => U): U[];
  pop(): T;
  reduce<U>(fold: (sum: U, item: T) => U, start?: U): U;
  reduceRight<U>(fold: (sum: U, item: T) => U, start?: U): U;
  reverse(): T[];
  shift(): T;
  slice(start?, end?): T[];
  some(test: (item: T) => boolean): boolean;
  sort(compare?: (a: T, b: T) => number): T[];
  splice(...range): T[];
  toReversed(): T[];
  toSorted(compare?: (a: T, b: T) => number): T[];
  values(): Iterator<T>;
}

declare class Set<T> implements Iterable<T> {
  constructor(items?: Iterable<T>);
  add(item): this;
  forEach(visit: (item: T) => void): void;
  keys(): Iterator<T>;
  values(): Iterator<T>;
}

declare class Map<K, V> implements Iterable<[K, V]> {
  constructor(entries?: Iterable<[K, V]>);
  entries(): Iterator<[K, V]>;
  forEach(visit: (value: V, key: K) => void): void;
  get(key): V;
  keys(): Iterator<K>;
  set(key, value): this;
  values(): Iterator<V>;
}

declare class WeakMap<K, V> {
  get(key): V;
}

declare class WeakRef<T> {
  constructor(target: T);
  deref(): T;
}

declare class Boolean {}
declare class Number {}
declare class RegExp {}

declare class String implements Iterable<string> {
  [index: number]: string;
  split(separator, limit?): string[];
}

// React, through whose hooks and wrappers most values of a component pass.

type FC<P> = (props: P) => unknown;
type FunctionComponent<P> = FC<P>;
type PropsWithChildren<P> = P;
type MutableRefObject = RefObject;

interface RefObject<T> {
  current: T;
}

interface Context<T> {}

declare class Component<P, S> {
  props: P;
  state: S;
}

declare class PureComponent<P, S> extends Component<P, S> {}

declare function createContext<T>(initial: T): Context<T>;
declare function forwardRef<T>(render: T): T;
declare function memo<T>(component: T): T;
declare function useCallback<T>(callback: T, inputs): T;
declare function useContext<T>(context: Context<T>): T;
declare function useMemo<T>(make: () => T, inputs): T;
declare function useRef<T>(initial?: T): RefObject<T>;
declare function useState<T>(initial?: (() => T) | T): [T, Dispatch];

// Two libraries that hand an application its own functions and services back.

declare module "zustand" {
  interface StoreApi<T> {
    getInitialState(): T;
    getState(): T;
    subscribe(listener: (state: T, previous: T) => void): () => void;
  }

  interface UseBoundStore<T> extends StoreApi<T> {
    (): T;
    <U>(selector: (state: T) => U): U;
  }

  interface Curried<T> {
    (initializer: (set: Setter<T>, get: () => T) => T): UseBoundStore<T>;
  }

  type Setter<T> = (change: (state: T) => unknown) => void;

  function create<T>(initializer: (set: Setter<T>, get: () => T) => T): UseBoundStore<T>;
  function create<T>(): Curried<T>;
}

declare module "@angular/core" {
  class InjectionToken<T> {}

  interface Type<T> {
    new (): T;
  }

  function inject<T>(token: Type<T> | InjectionToken<T>, options?): T;
}
