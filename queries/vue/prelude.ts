// How types flow through Vue, Nuxt and Pinia, which this one module stands for. A template sees the
// members of what a `Ref` holds.

declare module "vue" {
  interface Ref<T> {
    value: T;
  }

  type ComputedRef = Ref;
  type ShallowRef = Ref;
  type WritableComputedRef = Ref;

  function computed<T>(getter: () => T): Ref<T>;
  function markRaw<T>(value: T): T;
  function reactive<T>(value: T): T;
  function readonly<T>(value: T): T;
  function ref<T>(value?: T): Ref<T>;
  function shallowReactive<T>(value: T): T;
  function shallowRef<T>(value?: T): Ref<T>;
  function toRefs<T>(value: T): T;
  function useTemplateRef<T>(name): Ref<T>;

  function defineAsyncComponent<T>(load: () => Promise<T>): T;
  function defineComponent<T>(options: T): T;
  function defineModel<T>(name?, options?): Ref<T>;
  function defineProps<T>(props?: T): T;
  function extend<T>(options: T): T;
  function withDefaults<T>(props: T, defaults): T;

  function defineNuxtComponent<T>(options: T): T;
  function useState<T>(key, initial?: () => T): Ref<T>;

  function defineStore<T>(options: T): () => T;
  function defineStore<T>(id: string, options: (() => T) | T, settings?): () => T;
  function storeToRefs<T>(store: T): T;
}
