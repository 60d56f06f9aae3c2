// Globals that scripts expect from the web platform. Time and chance come only from the runtime.

const clock = { now: 0, start: undefined, random: 0 };

function setMoment({ now, seed }) {
  clock.now = now;
  clock.start ??= now;
  clock.random = seed | 0;
}

// A counter, scrambled by MurmurHash3's finaliser.
function random32() {
  let bits = (clock.random = (clock.random + 0x9e3779b9) | 0);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

Math.random = () => (random32() * 2 ** 21 + (random32() >>> 11)) / 2 ** 53;

const NativeDate = Date;
NativeDate.now = () => clock.now;
globalThis.Date = NativeDate.prototype.constructor = new Proxy(NativeDate, {
  construct: (target, given, as) => Reflect.construct(target, given.length ? given : [clock.now], as),
  apply: () => new NativeDate(clock.now).toString(),
});

globalThis.performance = {
  now: () => clock.now - clock.start,
  get timeOrigin() {
    return clock.start;
  },
};

// These would let a script see when garbage is collected, which does not replay.
delete globalThis.WeakRef;
delete globalThis.FinalizationRegistry;

globalThis.structuredClone = function structuredClone(original) {
  const copies = new Map();

  function clone(value) {
    if (["function", "symbol"].includes(typeof value) || value instanceof Promise) {
      throw new DOMException("A function, symbol or promise cannot be cloned.", "DataCloneError");
    }
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    const remember = (copy) => (copies.set(value, copy), copy);
    if (value instanceof Date) return remember(new Date(value.getTime()));
    if (value instanceof RegExp) return remember(new RegExp(value));
    if (value instanceof ArrayBuffer) return remember(value.slice(0));
    if (ArrayBuffer.isView(value)) {
      return remember(new value.constructor(clone(value.buffer), value.byteOffset, value.length ?? value.byteLength));
    }
    if (value instanceof Error) {
      const kind = globalThis[value.name]?.prototype instanceof Error ? globalThis[value.name] : Error;
      return remember(Object.assign(new kind(value.message), { stack: value.stack }));
    }
    if (value instanceof Map) {
      const copy = remember(new Map());
      value.forEach((item, key) => copy.set(clone(key), clone(item)));
      return copy;
    }
    if (value instanceof Set) {
      const copy = remember(new Set());
      value.forEach((item) => copy.add(clone(item)));
      return copy;
    }
    const copy = remember(Array.isArray(value) ? new Array(value.length) : {});
    for (const [key, item] of Object.entries(value)) {
      // Assignment would take a key of `__proto__` for the prototype.
      Object.defineProperty(copy, key, { value: clone(item), writable: true, enumerable: true, configurable: true });
    }
    return copy;
  }

  return clone(original);
};
