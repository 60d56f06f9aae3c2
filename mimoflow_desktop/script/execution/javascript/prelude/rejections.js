// Finds promises that were rejected with nobody listening. The engine has no hook for that, so
// every new promise is watched, and `await` and `then` give themselves away by reading `constructor`.

const NativePromise = Promise;
const nativeThen = Promise.prototype.then;
const heard = new WeakSet();
const rejected = new Map();
let watching = false;

function watch(promise) {
  watching = true;
  nativeThen.call(promise, undefined, (error) => heard.has(promise) || rejected.set(promise, error));
  watching = false;
  return promise;
}

function watched(asyncFunction, name = "") {
  function wrapper(...given) {
    return watch(asyncFunction.apply(this, given));
  }
  return Object.defineProperties(wrapper, {
    name: { value: asyncFunction.name || name },
    length: { value: asyncFunction.length },
    toString: { value: () => asyncFunction.toString() },
  });
}

function unheardErrors() {
  return new Set(rejected.values());
}

Object.defineProperty(NativePromise.prototype, "constructor", {
  get() {
    if (!watching) {
      heard.add(this);
      rejected.delete(this);
    }
    return NativePromise;
  },
  set(value) {
    Object.defineProperty(this, "constructor", { value, writable: true, configurable: true });
  },
});

NativePromise.prototype.then = function then(fulfilled, failed) {
  return watch(nativeThen.call(this, fulfilled, failed));
};

globalThis.Promise = new Proxy(NativePromise, {
  construct: (target, given, as) => watch(Reflect.construct(target, given, as)),
});
