// parallel() and pipeline().

function parallel(thunks) {
  const site = here("parallel");
  const branch = async (thunk) => (typeof thunk === "function" ? within(site, thunk) : thunk);
  return watch(batch("parallel", site, thunks, [], branch));
}

function pipeline(items, ...stages) {
  const site = here("pipeline");
  async function branch(item, index) {
    let value = item instanceof Promise ? await item : item;
    for (const stage of stages) {
      if (value === null && dialect !== "mimo") break;
      value = await within(site, stage, value, item, index);
    }
    return value;
  }
  return watch(batch("pipeline", site, items, stages, branch));
}

// `branch` is the async function that works on one item.
async function batch(name, site, items, stages, branch) {
  if (!Array.isArray(items)) throw errorAt(site, wrong(`${name}()'s first argument`, "an array", items));
  for (const stage of stages) {
    if (typeof stage !== "function") throw errorAt(site, wrong("A pipeline stage", "a function", stage));
  }
  const slots = Array.from(items, branch);
  if (dialect === "mimo") return NativePromise.all(slots);

  function asNull(error) {
    fault(error, site);
    return null;
  }
  return NativePromise.all(slots.map((slot) => nativeThen.call(slot, undefined, asNull)));
}
