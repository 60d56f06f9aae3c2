// setTimeout and its kin. Each wait is a call, so that it replays.

const timers = new Map(); // from the script's handle to the id of the timer's current call

function timer(repeats) {
  return (callback, delay, ...given) => {
    const site = here("timer");
    if (typeof callback !== "function")
      throw errorAt(site, wrong("A timer's callback", "a function", callback));
    const ms = Math.min(Math.max(Math.trunc(Number(delay)) || 0, 0), 2 ** 31 - 1);
    const handle = lastId + 1;
    const arm = () => timers.set(handle, issue("timer", { ms }, site, fire));
    function fire() {
      try {
        within(site, callback, ...given);
      } catch (error) {
        fault(error, site);
      }
      if (repeats && timers.has(handle)) arm();
      else timers.delete(handle);
    }
    arm();
    return handle;
  };
}

function clearTimer(handle) {
  const id = timers.get(handle);
  timers.delete(handle);
  if (pending.delete(id)) emit({ type: "Dropped", id });
}

Object.assign(globalThis, {
  setTimeout: timer(false),
  setInterval: timer(true),
  clearTimeout: clearTimer,
  clearInterval: clearTimer,
});
