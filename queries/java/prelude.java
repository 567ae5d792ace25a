// What inference must know of the standard library: how types flow through it, and the results that
// tell overloads apart. The file is read by codalog alone, for Kotlin too.
// A method that is not overloaded here leaves out the parameters that carry no type along.

// Kotlin does not tell a primitive from its box, and knows it by the box's name.
class boolean extends Boolean {}
class byte extends Byte {}
class char extends Character {}
class double extends Double {}
class float extends Float {}
class int extends Integer {}
class long extends Long {}
class short extends Short {}

// What a loop can run over. Kotlin's functions on collections apply to arrays as well.
interface Traversable<T> extends Serializable { Iterator<T> iterator(); }

class Array<T> implements Traversable<T> {
    int length;
    T get();
    Array<T> clone();
}

class ArrayOfArrays<T> extends Array<T[]> {}

// What Lombok's `@Builder` generates for a class.
class $Builder<T> {}

// The binary operators. The smaller primitives widen to `int`.
int $operator(int a, int b);
long $operator(long a, long b);
float $operator(float a, float b);
double $operator(double a, double b);
boolean $operator(boolean a, boolean b);
String $operator(String a, Object b);
String $operator(Object a, String b);

// java.lang

class Object {
    boolean equals(Object other);
    int hashCode();
    String toString();
    Class getClass();
    Object clone();
    void notify();
    void notifyAll();
    void wait();
}

class Class<T> {
    T cast();
    T newInstance();
    T[] getEnumConstants();
    Constructor<T> getConstructor();
    Constructor<T> getDeclaredConstructor();
    String getName();
    String getSimpleName();
    boolean isInstance();
}

class Constructor<T> { T newInstance(); }

class Enum<E> implements Comparable<E>, Serializable {
    List<E> entries;
    E[] values();
    E valueOf(String name);
    String name();
    int ordinal();
}

interface Comparable<T> { int compareTo(T other); }
interface Appendable {}
interface Cloneable {}
interface Serializable {}
interface AutoCloseable { void close(); }

interface CharSequence {
    int length();
    char charAt(int at);
    CharSequence subSequence(int from, int to);
}

class String implements CharSequence, Comparable<String> {
    String concat(); String format(); String formatted(); String intern(); String join(); String repeat();
    String replace(); String replaceAll(); String replaceFirst(); String strip(); String substring();
    String toLowerCase(); String toUpperCase(); String trim(); String valueOf();
    boolean contains(); boolean endsWith(); boolean equalsIgnoreCase(); boolean isBlank();
    boolean isEmpty(); boolean matches(); boolean startsWith();
    int codePointAt(); int indexOf(); int lastIndexOf();
    String[] split();
    byte[] getBytes();
    char[] toCharArray();
    Stream<String> lines();
}

class StringBuilder implements CharSequence, Appendable {
    StringBuilder append();
    StringBuilder insert();
    String substring();
}

class StringBuffer implements CharSequence, Appendable { StringBuffer append(); }

class Number implements Serializable { double doubleValue(); int intValue(); long longValue(); }
class Boolean { Boolean TRUE, FALSE; Boolean valueOf(); boolean parseBoolean(); boolean booleanValue(); }
class Character { char MIN_VALUE, MAX_VALUE; Character valueOf(); char charValue(); char[] toChars(); }
class Byte extends Number { byte MIN_VALUE, MAX_VALUE; int SIZE, BYTES; Byte valueOf(); }
class Short extends Number { short MIN_VALUE, MAX_VALUE; int SIZE, BYTES; Short valueOf(); }
class Integer extends Number { int MIN_VALUE, MAX_VALUE, SIZE, BYTES; Integer valueOf(); int parseInt(); }
class Float extends Number { float MIN_VALUE, MAX_VALUE, NaN; Float valueOf(); float parseFloat(); }

class Long extends Number {
    long MIN_VALUE, MAX_VALUE;
    int SIZE, BYTES;
    Long valueOf();
    long parseLong();
}

class Double extends Number {
    double MIN_VALUE, MAX_VALUE, NaN, NEGATIVE_INFINITY, POSITIVE_INFINITY;
    Double valueOf();
    double parseDouble();
}

class Math {
    <T> T abs(T value);
    int max(int a, int b); long max(long a, long b); double max(double a, double b);
    int min(int a, int b); long min(long a, long b); double min(double a, double b);
    double ceil(); double floor(); double pow(); double sqrt();
}

class System { long currentTimeMillis(); long nanoTime(); String getProperty(); String lineSeparator(); }

class Thread implements Runnable {}
class Throwable implements Serializable { String getMessage(); Throwable getCause(); }
class Error extends Throwable {}
class Exception extends Throwable {}
class RuntimeException extends Exception {}
class IllegalArgumentException extends RuntimeException {}
class IllegalStateException extends RuntimeException {}
class IOException extends Exception {}

class ThreadLocal<T> {
    <U> ThreadLocal<U> withInitial(Supplier<U> make);
    T get();
}

class Reference<T> { T get(); }
class SoftReference<T> extends Reference<T> { SoftReference(T value) {} }
class WeakReference<T> extends Reference<T> { WeakReference(T value) {} }

// Functions. A lambda implements the first method without a body.

interface Runnable { void run(); }
interface Callable<T> { T call(); }
interface Supplier<T> { T get(); }
interface Consumer<T> { void accept(T value); }
interface BiConsumer<T, U> { void accept(T a, U b); }
interface Predicate<T> { boolean test(T value); }
interface BiPredicate<T, U> { boolean test(T a, U b); }
interface Function<T, R> { R apply(T value); }
interface BiFunction<T, U, R> { R apply(T a, U b); }
interface UnaryOperator<T> extends Function<T, T> {}
interface BinaryOperator<T> extends BiFunction<T, T, T> {}
interface IntFunction<R> { R apply(int value); }
interface ToDoubleFunction<T> { double applyAsDouble(T value); }
interface ToIntFunction<T> { int applyAsInt(T value); }
interface ToLongFunction<T> { long applyAsLong(T value); }

interface Comparator<T> {
    int compare(T a, T b);
    <U, K> Comparator<U> comparing(Function<U, K> key);
    <U> Comparator<U> comparingDouble(ToDoubleFunction<U> key);
    <U> Comparator<U> comparingInt(ToIntFunction<U> key);
    <U> Comparator<U> comparingLong(ToLongFunction<U> key);
    <K> Comparator<T> thenComparing(Function<T, K> key);
    Comparator<T> reversed();
}

// Collections

interface Iterable<T> extends Traversable<T> {
    Spliterator<T> spliterator();
    void forEach(Consumer<T> action);
}

interface Iterator<T> {
    T next();
    boolean hasNext();
    void remove();
    void forEachRemaining(Consumer<T> action);
}

interface ListIterator<T> extends Iterator<T> { T previous(); }
interface Spliterator<T> { boolean tryAdvance(Consumer<T> action); void forEachRemaining(Consumer<T> action); }
interface Enumeration<T> { T nextElement(); }

interface Collection<T> extends Iterable<T> {
    int size();
    boolean isEmpty();
    boolean add(T item);
    boolean addAll(Collection<T> items);
    boolean contains(Object item);
    boolean remove(Object item);
    boolean removeIf(Predicate<T> test);
    void clear();
    Object[] toArray();
    <U> U[] toArray(U[] into);
    Stream<T> stream();
    Stream<T> parallelStream();
}

interface List<T> extends Collection<T> {
    <U> List<U> of(U... items);
    <U> List<U> copyOf(Collection<U> items);
    T get(int at);
    T getFirst();
    T getLast();
    T remove(int at);
    T set(int at, T item);
    int indexOf(Object item);
    List<T> reversed();
    List<T> subList(int from, int to);
    ListIterator<T> listIterator();
    void replaceAll(UnaryOperator<T> change);
    void sort(Comparator<T> order);
}

interface Set<T> extends Collection<T> {
    <U> Set<U> of(U... items);
    <U> Set<U> copyOf(Collection<U> items);
}

interface SortedSet<T> extends Set<T> {
    T first(); T last();
    SortedSet<T> headSet(T to); SortedSet<T> subSet(T from, T to); SortedSet<T> tailSet(T from);
}

interface NavigableSet<T> extends SortedSet<T> {
    T ceiling(); T floor(); T higher(); T lower(); T pollFirst(); T pollLast();
    Iterator<T> descendingIterator();
    NavigableSet<T> descendingSet();
    NavigableSet<T> headSet(T to, boolean inclusive);
    NavigableSet<T> subSet(T from, boolean inclusive, T to, boolean toInclusive);
    NavigableSet<T> tailSet(T from, boolean inclusive);
}

interface Queue<T> extends Collection<T> { T element(); T peek(); T poll(); T remove(); }
interface BlockingQueue<T> extends Queue<T> { T take(); }

interface Deque<T> extends Queue<T> {
    T getFirst(); T peekFirst(); T pollFirst(); T removeFirst(); T pop();
    T getLast(); T peekLast(); T pollLast(); T removeLast();
    Iterator<T> descendingIterator();
}

class AbstractCollection<T> implements Collection<T> {}
class AbstractList<T> extends AbstractCollection<T> implements List<T> {}
class AbstractQueue<T> extends AbstractCollection<T> implements Queue<T> {}
class AbstractSet<T> extends AbstractCollection<T> implements Set<T> {}
class ArrayList<T> extends AbstractList<T> { ArrayList(Collection<T> items) {} }
class CopyOnWriteArrayList<T> implements List<T> {}
class LinkedList<T> extends AbstractList<T> implements Deque<T> { LinkedList(Collection<T> items) {} }
class Vector<T> extends AbstractList<T> { T elementAt(); T firstElement(); T lastElement(); }
class Stack<T> extends Vector<T> { T peek(); T pop(); }
class ArrayDeque<T> implements Deque<T> { ArrayDeque(Collection<T> items) {} }
class PriorityQueue<T> extends AbstractQueue<T> { PriorityQueue(Comparator<T> order) {} }
class ArrayBlockingQueue<T> implements BlockingQueue<T> {}
class ConcurrentLinkedQueue<T> implements Queue<T> {}
class LinkedBlockingQueue<T> implements BlockingQueue<T> {}
class CopyOnWriteArraySet<T> implements Set<T> {}
class EnumSet<T> extends AbstractSet<T> { <U> EnumSet<U> allOf(Class<U> kind); }
class HashSet<T> extends AbstractSet<T> { HashSet(Collection<T> items) {} }
class LinkedHashSet<T> extends HashSet<T> {}
class TreeSet<T> extends AbstractSet<T> implements NavigableSet<T> { TreeSet(Collection<T> items) {} }

interface Map<K, V> extends Serializable {
    interface Entry<K, V> extends Pair<K, V> { K getKey(); V getValue(); }

    <A, B> Map<A, B> of(A key, B value);
    <A, B> Map<A, B> copyOf(Map<A, B> map);
    <A, B> Entry<A, B> entry(A key, B value);
    int size();
    boolean isEmpty();
    boolean containsKey(Object key);
    void clear();
    void putAll(Map<K, V> map);
    V get(Object key);
    V getOrDefault(Object key, V otherwise);
    V put(K key, V value);
    V putIfAbsent(K key, V value);
    V remove(Object key);
    V compute(K key, BiFunction<K, V, V> change);
    V computeIfAbsent(K key, Function<K, V> make);
    V computeIfPresent(K key, BiFunction<K, V, V> change);
    V merge(K key, V value, BiFunction<V, V, V> join);
    Set<K> keySet();
    Collection<V> values();
    Set<Entry<K, V>> entrySet();
    void forEach(BiConsumer<K, V> action);
    void replaceAll(BiFunction<K, V, V> change);
}

interface SortedMap<K, V> extends Map<K, V> {
    K firstKey(); K lastKey();
    SortedMap<K, V> headMap(K to); SortedMap<K, V> subMap(K from, K to); SortedMap<K, V> tailMap(K from);
}

interface NavigableMap<K, V> extends SortedMap<K, V> {
    Entry<K, V> ceilingEntry(); Entry<K, V> firstEntry(); Entry<K, V> higherEntry();
    Entry<K, V> floorEntry(); Entry<K, V> lastEntry(); Entry<K, V> lowerEntry();
    NavigableMap<K, V> descendingMap();
    NavigableMap<K, V> headMap(K to, boolean inclusive);
    NavigableMap<K, V> subMap(K from, boolean inclusive, K to, boolean toInclusive);
    NavigableMap<K, V> tailMap(K from, boolean inclusive);
}

interface ConcurrentMap<K, V> extends Map<K, V> {}
class AbstractMap<K, V> implements Map<K, V> {}
class ConcurrentHashMap<K, V> implements ConcurrentMap<K, V> {}
class ConcurrentSkipListMap<K, V> implements ConcurrentMap<K, V>, NavigableMap<K, V> {}
class EnumMap<K, V> extends AbstractMap<K, V> {}
class HashMap<K, V> extends AbstractMap<K, V> { HashMap(Map<K, V> map) {} }
class Hashtable<K, V> implements Map<K, V> {}
class IdentityHashMap<K, V> extends AbstractMap<K, V> {}
class LinkedHashMap<K, V> extends HashMap<K, V> {}
class TreeMap<K, V> extends AbstractMap<K, V> implements NavigableMap<K, V> { TreeMap(Map<K, V> map) {} }
class WeakHashMap<K, V> extends AbstractMap<K, V> {}

class Arrays {
    <T> List<T> asList(T... items);
    <T> T[] copyOf(T[] items);
    <T> T[] copyOfRange(T[] items);
    <T> Stream<T> stream(T[] items);
    <T> void sort(T[] items, Comparator<T> order);
}

class Collections {
    <T> List<T> emptyList();
    <T> Set<T> emptySet();
    <K, V> Map<K, V> emptyMap();
    <T> Set<T> singleton(T item);
    <T> List<T> singletonList(T item);
    <T> List<T> list(Enumeration<T> items);
    <T> Collection<T> unmodifiableCollection(Collection<T> items);
    <T> List<T> unmodifiableList(List<T> items);
    <T> Set<T> unmodifiableSet(Set<T> items);
    <K, V> Map<K, V> unmodifiableMap(Map<K, V> map);
    <T> T max(Collection<T> items, Comparator<T> order);
    <T> T min(Collection<T> items, Comparator<T> order);
    <T> void sort(List<T> items, Comparator<T> order);
}

class Objects {
    <T> T requireNonNull(T value);
    <T> T requireNonNullElse(T value, T otherwise);
}

class ServiceLoader<T> implements Iterable<T> { <U> ServiceLoader<U> load(Class<U> kind); }

// Optionals and streams

class Optional<T> {
    <U> Optional<U> of(U value);
    <U> Optional<U> ofNullable(U value);
    T get();
    T orElse(T otherwise);
    T orElseGet(Supplier<T> make);
    T orElseThrow();
    boolean isPresent();
    Optional<T> filter(Predicate<T> test);
    Optional<T> or(Supplier<Optional<T>> make);
    <R> Optional<R> map(Function<T, R> change);
    <R> Optional<R> flatMap(Function<T, Optional<R>> change);
    void ifPresent(Consumer<T> action);
    void ifPresentOrElse(Consumer<T> action, Runnable otherwise);
    Stream<T> stream();
}

interface Stream<T> extends AutoCloseable {
    <U> Stream<U> of(U... items);
    <U> Stream<U> ofNullable(U item);
    <U> Stream<U> concat(Stream<U> a, Stream<U> b);
    <U> Stream<U> generate(Supplier<U> make);
    <U> Stream<U> iterate(U first, UnaryOperator<U> next);
    Stream<T> distinct(); Stream<T> limit(); Stream<T> parallel(); Stream<T> sequential(); Stream<T> skip();
    Stream<T> dropWhile(Predicate<T> test);
    Stream<T> filter(Predicate<T> test);
    Stream<T> takeWhile(Predicate<T> test);
    Stream<T> peek(Consumer<T> action);
    Stream<T> sorted(Comparator<T> order);
    <R> Stream<R> map(Function<T, R> change);
    <R> Stream<R> flatMap(Function<T, Stream<R>> change);
    IntStream mapToInt(ToIntFunction<T> change);
    DoubleStream mapToDouble(ToDoubleFunction<T> change);
    LongStream mapToLong(ToLongFunction<T> change);
    boolean allMatch(Predicate<T> test);
    boolean anyMatch(Predicate<T> test);
    boolean noneMatch(Predicate<T> test);
    long count();
    Optional<T> findAny();
    Optional<T> findFirst();
    Optional<T> max(Comparator<T> order);
    Optional<T> min(Comparator<T> order);
    Optional<T> reduce(BinaryOperator<T> join);
    T reduce(T first, BinaryOperator<T> join);
    <R> R reduce(R first, BiFunction<R, T, R> add, BinaryOperator<R> join);
    <A, R> R collect(Collector<T, A, R> collector);
    void forEach(Consumer<T> action);
    void forEachOrdered(Consumer<T> action);
    Iterator<T> iterator();
    List<T> toList();
}

interface IntStream {
    IntStream range(); IntStream rangeClosed();
    <R> Stream<R> mapToObj(IntFunction<R> change);
}

class StreamSupport { <T> Stream<T> stream(Spliterator<T> items); }

interface Collector<T, A, R> {
    <U, B, S> Collector<U, B, S> of(Supplier<B> make, BiConsumer<B, U> add, BinaryOperator<B> join);
}

class Collectors {
    <T> Collector<T, ?, List<T>> toList();
    <T> Collector<T, ?, List<T>> toUnmodifiableList();
    <T> Collector<T, ?, Set<T>> toSet();
    <T, K, V> Collector<T, ?, Map<K, V>> toMap(Function<T, K> key, Function<T, V> value);
    <T, K> Collector<T, ?, Map<K, List<T>>> groupingBy(Function<T, K> key);
    <T, K, A, V> Collector<T, ?, Map<K, V>> groupingBy(Function<T, K> key, Collector<T, A, V> values);
    <T> Collector<T, ?, Map<Boolean, List<T>>> partitioningBy(Predicate<T> test);
    Collector<CharSequence, ?, String> joining();
}

// Sources and sinks, which overloads often tell apart

interface Closeable extends AutoCloseable {}
interface Readable {}
class File implements Serializable { File getParentFile(); String getName(); String getPath(); Path toPath(); }
interface Path extends Iterable<Path> { Path getParent(); Path of(); Path resolve(); File toFile(); }
class Paths { Path get(); }
class URI { URI create(); URL toURL(); }
class URL { InputStream openStream(); URI toURI(); }
class Charset { Charset defaultCharset(); Charset forName(); String displayName(); String name(); }
class StandardCharsets { Charset ISO_8859_1, US_ASCII, UTF_8, UTF_16, UTF_16BE, UTF_16LE; }
class ByteBuffer { ByteBuffer allocate(); ByteBuffer wrap(); byte[] array(); }
class CharBuffer implements CharSequence, Appendable, Readable {}
class Pattern { Pattern compile(); Matcher matcher(); }
class Matcher { String group(); }

class InputStream implements Closeable {}
class BufferedInputStream extends InputStream {}
class ByteArrayInputStream extends InputStream {}
class FileInputStream extends InputStream {}
class GZIPInputStream extends InputStream {}
class OutputStream implements Closeable {}
class BufferedOutputStream extends OutputStream {}
class ByteArrayOutputStream extends OutputStream { byte[] toByteArray(); }
class FileOutputStream extends OutputStream {}
class PrintStream extends OutputStream implements Appendable {}
class Reader implements Closeable, Readable {}
class BufferedReader extends Reader { String readLine(); }
class InputStreamReader extends Reader {}
class FileReader extends InputStreamReader {}
class StringReader extends Reader {}
class Writer implements Closeable, Appendable {}
class BufferedWriter extends Writer {}
class OutputStreamWriter extends Writer {}
class FileWriter extends OutputStreamWriter {}
class PrintWriter extends Writer {}
class StringWriter extends Writer {}

// Concurrency

class AtomicReference<T> {
    AtomicReference(T value) {}
    T get();
    T getAndSet(T value);
    T updateAndGet(UnaryOperator<T> change);
}

class AtomicReferenceArray<T> { T get(); }
interface Future<T> { T get(); }
interface ScheduledFuture<T> extends Future<T> {}
class FutureTask<T> implements Future<T>, Runnable {}
interface Executor { void execute(Runnable task); }
interface ExecutorService extends Executor, AutoCloseable { <T> Future<T> submit(Callable<T> task); }
interface ScheduledExecutorService extends ExecutorService {}

interface CompletionStage<T> {
    CompletableFuture<T> exceptionally(Function<Throwable, T> recover);
    CompletableFuture<T> toCompletableFuture();
    CompletableFuture<T> whenComplete(BiConsumer<T, Throwable> action);
    CompletableFuture<Void> thenAccept(Consumer<T> action);
    <R> CompletableFuture<R> handle(BiFunction<T, Throwable, R> change);
    <R> CompletableFuture<R> thenApply(Function<T, R> change);
    <R> CompletableFuture<R> thenApplyAsync(Function<T, R> change);
    <R> CompletableFuture<R> thenCompose(Function<T, CompletionStage<R>> change);
}

class CompletableFuture<T> implements Future<T>, CompletionStage<T> {
    <U> CompletableFuture<U> completedFuture(U value);
    <U> CompletableFuture<U> supplyAsync(Supplier<U> make);
    T join();
}
