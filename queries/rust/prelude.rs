// What inference must know of the standard library: how types flow through it, and no more.
// The file is read by codalog alone. A trait takes its associated types as parameters.

use Option::{None, Some};
use Result::{Err, Ok};

trait Universal {
    fn borrow(&self) -> Self;
    fn by_ref(&self) -> Self;
    fn clone(&self) -> Self;
    fn default() -> Self;
    fn from<T>(value: T) -> Self;
    fn to_owned(&self) -> Self;
    fn to_string(&self) -> String;
    fn into(self);
    fn try_into(self);
}
impl<T> Universal for T {}

trait Deref<Target> { fn deref(&self) -> Target; }
trait Future<Output> { fn awaited(self) -> Output; }
trait Into<T> { fn into(self) -> T; }
trait AsRef<T> { fn as_ref(&self) -> T; }
trait AsMut<T> { fn as_mut(&mut self) -> T; }
trait Borrow<T> { fn borrow(&self) -> T; }
trait IntoIterator<Item> { fn into_iter(self) -> impl Iterator<Item>; }

fn empty<T>() -> impl Iterator<T>;
fn once<T>(item: T) -> impl Iterator<T>;
fn repeat<T>(item: T) -> impl Iterator<T>;
fn successors<T>(first: Option<T>, next: fn(T) -> Option<T>) -> impl Iterator<T>;
fn replace<T>(place: T, value: T) -> T;
fn take<T>(place: T) -> T;
fn max<T>(a: T, b: T) -> T;
fn min<T>(a: T, b: T) -> T;

struct bool;
impl bool {
    fn then<T>(self, f: fn() -> T) -> Option<T>;
    fn then_some<T>(self, value: T) -> Option<T>;
}

struct str;
impl str {
    fn bytes(&self) -> impl Iterator<u8>;
    fn char_indices(&self) -> impl Iterator<(usize, char)>;
    fn chars(&self) -> impl Iterator<char>;
    fn find(&self) -> Option<usize>;
    fn lines(&self) -> impl Iterator<str>;
    fn parse<T>(&self) -> Result<T>;
    fn replace(&self) -> String;
    fn rsplit(&self) -> impl Iterator<str>;
    fn rsplit_once(&self) -> Option<(str, str)>;
    fn split(&self) -> impl Iterator<str>;
    fn split_once(&self) -> Option<(str, str)>;
    fn split_whitespace(&self) -> impl Iterator<str>;
    fn splitn(&self) -> impl Iterator<str>;
    fn strip_prefix(&self) -> Option<str>;
    fn strip_suffix(&self) -> Option<str>;
    fn to_lowercase(&self) -> String;
    fn to_owned(&self) -> String;
    fn trim(&self) -> str;
    fn trim_end(&self) -> str;
    fn trim_start(&self) -> str;
}

struct String;
impl String {
    fn new() -> String;
    fn as_str(&self) -> str;
    fn deref(&self) -> str;
}

enum Option<T> { None, Some(T) }
impl<T> Option<T> {
    fn and_then<U>(self, f: fn(T) -> Option<U>) -> Option<U>;
    fn as_deref(&self) -> Self;
    fn as_deref_mut(&self) -> Self;
    fn as_mut(&self) -> Self;
    fn as_ref(&self) -> Self;
    fn cloned(self) -> Self;
    fn copied(self) -> Self;
    fn expect(self, message: str) -> T;
    fn filter(self, f: fn(T) -> bool) -> Self;
    fn flatten(self) -> T;
    fn get_or_insert(&self, value: T) -> T;
    fn get_or_insert_with(&self, f: fn() -> T) -> T;
    fn insert(&self, value: T) -> T;
    fn inspect(self, f: fn(T)) -> Self;
    fn is_none_or(self, f: fn(T) -> bool) -> bool;
    fn is_some_and(self, f: fn(T) -> bool) -> bool;
    fn iter(&self) -> impl Iterator<T>;
    fn iter_mut(&self) -> impl Iterator<T>;
    fn map<U>(self, f: fn(T) -> U) -> Option<U>;
    fn map_or<U>(self, default: U, f: fn(T) -> U) -> U;
    fn map_or_else<U>(self, default: fn() -> U, f: fn(T) -> U) -> U;
    fn ok_or<E>(self, error: E) -> Result<T, E>;
    fn ok_or_else<E>(self, f: fn() -> E) -> Result<T, E>;
    fn or(self, other: Option<T>) -> Option<T>;
    fn or_else(self, f: fn() -> Option<T>) -> Option<T>;
    fn replace(&self, value: T) -> Self;
    fn take(&self) -> Self;
    fn unwrap(self) -> T;
    fn unwrap_or(self, default: T) -> T;
    fn unwrap_or_default(self) -> T;
    fn unwrap_or_else(self, f: fn() -> T) -> T;
    fn zip<U>(self, other: Option<U>) -> Option<(T, U)>;
}
impl<T> IntoIterator<T> for Option<T> {}

enum Result<T, E> { Ok(T), Err(E) }
impl<T, E> Result<T, E> {
    fn and_then<U>(self, f: fn(T) -> Result<U, E>) -> Result<U, E>;
    fn as_mut(&self) -> Self;
    fn as_ref(&self) -> Self;
    fn context<C>(self, context: C) -> Result<T>;
    fn err(self) -> Option<E>;
    fn expect(self, message: str) -> T;
    fn expect_err(self, message: str) -> E;
    fn inspect_err(self, f: fn(E)) -> Self;
    fn is_err_and(self, f: fn(E) -> bool) -> bool;
    fn is_ok_and(self, f: fn(T) -> bool) -> bool;
    fn map<U>(self, f: fn(T) -> U) -> Result<U, E>;
    fn map_err<F>(self, f: fn(E) -> F) -> Result<T, F>;
    fn map_or<U>(self, default: U, f: fn(T) -> U) -> U;
    fn ok(self) -> Option<T>;
    fn or_else<F>(self, f: fn(E) -> Result<T, F>) -> Result<T, F>;
    fn unwrap(self) -> T;
    fn unwrap_err(self) -> E;
    fn unwrap_or(self, default: T) -> T;
    fn unwrap_or_default(self) -> T;
    fn unwrap_or_else(self, f: fn(E) -> T) -> T;
    fn with_context<C>(self, context: C) -> Result<T>;
}
impl<T, E> IntoIterator<T> for Result<T, E> {}

trait Iterator<Item>: IntoIterator<Item> {
    fn all(self, f: fn(Item) -> bool) -> bool;
    fn any(self, f: fn(Item) -> bool) -> bool;
    fn by_ref(self) -> impl Iterator<Item>;
    fn chain(self, other: impl IntoIterator<Item>) -> impl Iterator<Item>;
    fn cloned(self) -> impl Iterator<Item>;
    // Whatever it collects into, that is most often asked for its items.
    fn collect(self) -> Vec<Item>;
    fn copied(self) -> impl Iterator<Item>;
    fn enumerate(self) -> impl Iterator<(usize, Item)>;
    fn filter(self, f: fn(Item) -> bool) -> impl Iterator<Item>;
    fn filter_map<U>(self, f: fn(Item) -> Option<U>) -> impl Iterator<U>;
    fn find(self, f: fn(Item) -> bool) -> Option<Item>;
    fn find_map<U>(self, f: fn(Item) -> Option<U>) -> Option<U>;
    fn flat_map<U>(self, f: fn(Item) -> impl IntoIterator<U>) -> impl Iterator<U>;
    fn flatten<U>(self: impl Iterator<impl IntoIterator<U>>) -> impl Iterator<U>;
    fn fold<U>(self, start: U, f: fn(U, Item) -> U) -> U;
    fn for_each(self, f: fn(Item));
    fn inspect(self, f: fn(Item)) -> impl Iterator<Item>;
    fn last(self) -> Option<Item>;
    fn map<U>(self, f: fn(Item) -> U) -> impl Iterator<U>;
    fn map_while<U>(self, f: fn(Item) -> Option<U>) -> impl Iterator<U>;
    fn max(self) -> Option<Item>;
    fn max_by(self, f: fn(Item, Item)) -> Option<Item>;
    fn max_by_key(self, f: fn(Item)) -> Option<Item>;
    fn min(self) -> Option<Item>;
    fn min_by(self, f: fn(Item, Item)) -> Option<Item>;
    fn min_by_key(self, f: fn(Item)) -> Option<Item>;
    fn next(self) -> Option<Item>;
    fn next_back(self) -> Option<Item>;
    fn nth(self, n: usize) -> Option<Item>;
    fn partition(self, f: fn(Item) -> bool) -> (Vec<Item>, Vec<Item>);
    fn peek(self) -> Option<Item>;
    fn peekable(self) -> impl Iterator<Item>;
    fn position(self, f: fn(Item) -> bool) -> Option<usize>;
    fn reduce(self, f: fn(Item, Item)) -> Option<Item>;
    fn rev(self) -> impl Iterator<Item>;
    fn rfind(self, f: fn(Item) -> bool) -> Option<Item>;
    fn skip(self, n: usize) -> impl Iterator<Item>;
    fn skip_while(self, f: fn(Item) -> bool) -> impl Iterator<Item>;
    fn step_by(self, n: usize) -> impl Iterator<Item>;
    fn take(self, n: usize) -> impl Iterator<Item>;
    fn take_while(self, f: fn(Item) -> bool) -> impl Iterator<Item>;
    fn try_fold<U>(self, start: U, f: fn(U, Item)) -> Result<U>;
    fn try_for_each(self, f: fn(Item));
    fn zip<U>(self, other: impl IntoIterator<U>) -> impl Iterator<(Item, U)>;
}
type DoubleEndedIterator<T> = impl Iterator<T>;
type ExactSizeIterator<T> = impl Iterator<T>;
type IntoIter<T> = impl Iterator<T>;
type Iter<T> = impl Iterator<T>;
type IterMut<T> = impl Iterator<T>;
type Peekable<I> = I;

struct Vec<T>;
impl<T> Vec<T> {
    fn new() -> Self;
    fn with_capacity(n: usize) -> Self;
    fn as_mut_slice(&self) -> Self;
    fn as_ref(&self) -> Self;
    fn as_slice(&self) -> Self;
    fn back(&self) -> Option<T>;
    fn binary_search_by(&self, f: fn(T));
    fn chunks(&self, n: usize) -> impl Iterator<Vec<T>>;
    fn drain<R>(&self, range: R) -> impl Iterator<T>;
    fn first(&self) -> Option<T>;
    fn first_mut(&self) -> Option<T>;
    fn front(&self) -> Option<T>;
    fn get<I>(&self, index: I) -> Option<T>;
    fn get_mut<I>(&self, index: I) -> Option<T>;
    fn index(&self) -> T;
    fn iter(&self) -> impl Iterator<T>;
    fn iter_mut(&self) -> impl Iterator<T>;
    fn last(&self) -> Option<T>;
    fn last_mut(&self) -> Option<T>;
    fn partition_point(&self, f: fn(T) -> bool) -> usize;
    fn pop(&self) -> Option<T>;
    fn pop_back(&self) -> Option<T>;
    fn pop_front(&self) -> Option<T>;
    fn push(&self, item: T);
    fn remove<I>(&self, index: I) -> T;
    fn retain(&self, f: fn(T) -> bool);
    fn retain_mut(&self, f: fn(T) -> bool);
    fn sort_by(&self, f: fn(T, T));
    fn sort_by_key(&self, f: fn(T));
    fn sort_unstable_by(&self, f: fn(T, T));
    fn sort_unstable_by_key(&self, f: fn(T));
    fn split_at(&self, n: usize) -> (Self, Self);
    fn split_first(&self) -> Option<(T, Self)>;
    fn split_last(&self) -> Option<(T, Self)>;
    fn split_off(&self, n: usize) -> Self;
    fn swap_remove(&self, index: usize) -> T;
    fn to_vec(&self) -> Self;
    fn windows(&self, n: usize) -> impl Iterator<Vec<T>>;
}
impl<T> IntoIterator<T> for Vec<T> {}
type BinaryHeap<T> = Vec<T>;
type BTreeSet<T> = Vec<T>;
type HashSet<T> = Vec<T>;
type VecDeque<T> = Vec<T>;

struct HashMap<K, V>;
impl<K, V> HashMap<K, V> {
    fn new() -> Self;
    fn with_capacity(n: usize) -> Self;
    fn drain(&self) -> impl Iterator<(K, V)>;
    fn entry(&self, key: K) -> Entry<K, V>;
    fn get<Q>(&self, key: Q) -> Option<V>;
    fn get_mut<Q>(&self, key: Q) -> Option<V>;
    fn index(&self) -> V;
    fn insert(&self, key: K, value: V) -> Option<V>;
    fn into_keys(self) -> impl Iterator<K>;
    fn into_values(self) -> impl Iterator<V>;
    fn iter(&self) -> impl Iterator<(K, V)>;
    fn iter_mut(&self) -> impl Iterator<(K, V)>;
    fn keys(&self) -> impl Iterator<K>;
    fn remove<Q>(&self, key: Q) -> Option<V>;
    fn retain(&self, f: fn(K, V) -> bool);
    fn values(&self) -> impl Iterator<V>;
    fn values_mut(&self) -> impl Iterator<V>;
}
impl<K, V> IntoIterator<(K, V)> for HashMap<K, V> {}
type BTreeMap<K, V> = HashMap<K, V>;

struct Entry<K, V>;
impl<K, V> Entry<K, V> {
    fn and_modify(self, f: fn(V)) -> Self;
    fn or_default(self) -> V;
    fn or_insert(self, value: V) -> V;
    fn or_insert_with(self, f: fn() -> V) -> V;
}

struct Box<T>;
impl<T> Box<T> {
    fn new(value: T) -> Box<T>;
    fn pin(value: T) -> Box<T>;
    fn as_mut(&self) -> T;
    fn as_ref(&self) -> T;
    fn clone(&self) -> Self;
    fn deref(&self) -> T;
    fn downgrade<U>(shared: Box<U>) -> Weak<U>;
    fn into_owned(self) -> T;
}
struct Weak<T>;
impl<T> Weak<T> { fn upgrade(&self) -> Option<Box<T>>; }
type Arc<T> = Box<T>;
type Cow<T> = Box<T>;
type LazyLock<T> = Box<T>;
type MutexGuard<T> = Box<T>;
type Pin<T> = Box<T>;
type Rc<T> = Box<T>;
type Ref<T> = Box<T>;
type RefMut<T> = Box<T>;

struct RefCell<T>;
impl<T> RefCell<T> {
    fn new(value: T) -> RefCell<T>;
    fn borrow(&self) -> T;
    fn borrow_mut(&self) -> T;
    fn get(&self) -> T;
    fn into_inner(self) -> T;
    fn take(&self) -> T;
}
type Cell<T> = RefCell<T>;

struct OnceLock<T>;
impl<T> OnceLock<T> {
    fn get(&self) -> Option<T>;
    fn get_or_init(&self, f: fn() -> T) -> T;
}
type OnceCell<T> = OnceLock<T>;

struct Mutex<T>;
impl<T> Mutex<T> {
    fn new(value: T) -> Mutex<T>;
    fn lock(&self) -> Locked<T>;
    fn read(&self) -> Locked<T>;
    fn write(&self) -> Locked<T>;
}
type RwLock<T> = Mutex<T>;

// Depending on the crate, a lock gives a result, a future or the guard itself.
struct Locked<T>;
impl<T> Locked<T> {
    fn awaited(self) -> T;
    fn deref(&self) -> T;
    fn expect(self, message: str) -> T;
    fn map_err<F>(self, f: F) -> Result<T>;
    fn unwrap(self) -> T;
    fn unwrap_or_else<F>(self, f: F) -> T;
}

// Two widely used types whose own declarations do not tell their items: they rest on associated types,
// and on iterators of the standard library that are not described above.
type AHashMap<K, V> = HashMap<K, V>;
type SmallVec<A> = A;
