// URL and URLSearchParams. Host names are lower-cased, but not converted to Punycode.

const DEFAULT_PORTS = { "http:": "80", "https:": "443", "ws:": "80", "wss:": "443", "ftp:": "21", "file:": "" };
const URL_PARTS = /^([a-z][a-z\d+.-]*:)?(?:\/\/([^/?#]*))?([^?#]*)(\?[^#]*)?(#.*)?$/is;
const AUTHORITY = /^(?:([^:]*)(?::(.*))?@)?(\[[\da-f:.]+\]|[^\0- #%/:<>?@[\\\]^|]*)(?::(\d*))?$/is;
const ESCAPED_IN = {
  path: /[^!-~]+|["#<>?^`{}]/g,
  search: /[^!-~]+|["#<>']/g,
  hash: /[^!-~]+|["<>`]/g,
  user: /[^!-~]+|["#<>?`{}/:;=@[-^|]/g,
  form: /[^\w*. -]+/g,
};

function percentEncode(text, part) {
  const escape = (found) =>
    encodeURIComponent(found).replace(/[!'()~]/g, (mark) => "%" + mark.charCodeAt(0).toString(16).toUpperCase());
  return String(text).toWellFormed().replace(ESCAPED_IN[part], escape);
}

function formDecode(text) {
  return text.replaceAll("+", " ").replace(/(%[\da-f]{2})+/gi, (found) => {
    try {
      return decodeURIComponent(found);
    } catch {
      return "\ufffd";
    }
  });
}

function withoutDots(path) {
  const kept = [];
  const segments = path.split("/").slice(1);
  segments.forEach((segment, index) => {
    const dots = segment.replace(/%2e/gi, ".");
    if (dots === "..") kept.pop();
    if (dots !== "." && dots !== "..") kept.push(segment);
    else if (index === segments.length - 1) kept.push("");
  });
  return kept.map((segment) => "/" + segment).join("");
}

// Gives the parts of a URL, or null. `hostname` is undefined where there is no `//`.
function parseUrl(input, base) {
  let text = input.replace(/^[\0- ]+|[\0- ]+$|[\t\n\r]/g, "");
  let scheme = URL_PARTS.exec(text)[1]?.toLowerCase();
  const protocol = scheme ?? base?.protocol;
  if (!protocol) return null;
  const special = protocol in DEFAULT_PORTS;
  const needsHost = special && protocol !== "file:";
  text = text.slice(scheme?.length ?? 0);
  if (special) text = text.replace(/^[^?#]*/, (start) => start.replaceAll("\\", "/"));
  if (special && protocol === base?.protocol) scheme = undefined;
  if (needsHost && (scheme || text.startsWith("//"))) text = text.replace(/^\/*/, "//");
  let [, , authority, path, search = "", hash = ""] = URL_PARTS.exec(protocol + text);
  let url = { protocol, username: "", password: "", hostname: special ? "" : undefined, port: "" };
  if (authority !== undefined) {
    const [found, username = "", password = "", host, port = ""] = AUTHORITY.exec(authority) ?? [];
    if (found === undefined || (needsHost && !host) || port > 65535) return null;
    url.username = percentEncode(username, "user");
    url.password = percentEncode(password, "user");
    url.hostname = special ? host.toLowerCase() : host;
    url.port = port === "" || String(+port) === DEFAULT_PORTS[protocol] ? "" : String(+port);
  } else if (!scheme) {
    if (base.hostname === undefined && !base.pathname.startsWith("/") && !text.startsWith("#")) return null;
    url = { ...base };
    if (!path) [path, search] = [base.pathname, search || base.search];
    else if (!path.startsWith("/")) path = (base.pathname.replace(/[^/]*$/, "") || "/") + path;
  }
  if (special && !path.startsWith("/")) path = "/" + path;
  url.pathname = path.startsWith("/") ? withoutDots(percentEncode(path, "path")) : path;
  url.search = percentEncode(search, "search");
  url.hash = percentEncode(hash, "hash");
  return url;
}

const searchOwners = new WeakMap();

class URLSearchParams {
  #pairs = [];

  constructor(from = "") {
    if (typeof from === "object" && from !== null) {
      const pairs = Symbol.iterator in from ? [...from] : Object.entries(from);
      this.#pairs = pairs.map(([name, value]) => [String(name), String(value)]);
    } else {
      const pairs = String(from).replace(/^\?/, "").split("&").filter(Boolean);
      this.#pairs = pairs.map((pair) => /^([^=]*)=?(.*)$/s.exec(pair).slice(1).map(formDecode));
    }
  }

  static replace(params, text) {
    params.#pairs = new URLSearchParams(text).#pairs;
  }

  #changed(pairs = this.#pairs) {
    this.#pairs = pairs;
    searchOwners.get(this)?.(pairs.length ? `?${this}` : "");
  }

  #matches = (name, value) => (pair) => pair[0] === String(name) && (value === undefined || pair[1] === String(value));

  get size() { return this.#pairs.length; }
  get(name) { return this.getAll(name)[0] ?? null; }
  getAll(name) { return this.#pairs.filter(this.#matches(name)).map((pair) => pair[1]); }
  has(name, value) { return this.#pairs.some(this.#matches(name, value)); }
  delete(name, value) { this.#changed(this.#pairs.filter((pair) => !this.#matches(name, value)(pair))); }
  sort() { this.#changed(this.#pairs.sort(([a], [b]) => (a > b) - (a < b))); }
  entries() { return this.#pairs.map((pair) => [...pair]).values(); }
  keys() { return this.#pairs.map((pair) => pair[0]).values(); }
  values() { return this.#pairs.map((pair) => pair[1]).values(); }
  forEach(visit, self) { for (const [name, value] of this) visit.call(self, value, name, this); }
  [Symbol.iterator]() { return this.entries(); }

  append(name, value) {
    this.#pairs.push([String(name), String(value)]);
    this.#changed();
  }

  set(name, value) {
    const first = this.#pairs.find(this.#matches(name));
    if (!first) return this.append(name, value);
    first[1] = String(value);
    this.#changed(this.#pairs.filter((pair) => pair === first || pair[0] !== first[0]));
  }

  toString() {
    const encode = (text) => percentEncode(text, "form").replaceAll(" ", "+");
    return this.#pairs.map((pair) => pair.map(encode).join("=")).join("&");
  }
}

class URL {
  #url;
  #params = new URLSearchParams();

  constructor(input, base) {
    this.#take(input, base === undefined ? undefined : new URL(base).#url);
    searchOwners.set(this.#params, (search) => (this.#url.search = search));
  }

  static parse(input, base) {
    try {
      return new URL(input, base);
    } catch {
      return null;
    }
  }

  static canParse(input, base) { return URL.parse(input, base) !== null; }

  static #write({ protocol, username, password, hostname, port, pathname, search, hash }) {
    const user = username || password ? `${username}${password && ":" + password}@` : "";
    const authority = hostname === undefined ? "" : `//${user}${hostname}${port && ":" + port}`;
    return protocol + authority + pathname + search + hash;
  }

  #take(input, base) {
    const url = parseUrl(String(input), base);
    if (!url) throw new TypeError(`Invalid URL: ${input}`);
    this.#url = url;
    URLSearchParams.replace(this.#params, url.search);
  }

  // As on the web, a change that would make the URL invalid is ignored.
  #change(parts) {
    const text = URL.#write({ ...this.#url, ...parts });
    if (parseUrl(text)) this.#take(text);
  }

  get href() { return URL.#write(this.#url); }
  get origin() { return DEFAULT_PORTS[this.protocol] ? `${this.protocol}//${this.host}` : "null"; }
  get protocol() { return this.#url.protocol; }
  get username() { return this.#url.username; }
  get password() { return this.#url.password; }
  get host() { return this.hostname + (this.port && ":" + this.port); }
  get hostname() { return this.#url.hostname ?? ""; }
  get port() { return this.#url.port; }
  get pathname() { return this.#url.pathname; }
  get search() { return this.#url.search.replace(/^\?$/, ""); }
  get searchParams() { return this.#params; }
  get hash() { return this.#url.hash.replace(/^#$/, ""); }

  set href(text) { this.#take(text); }
  set protocol(text) { this.#change({ protocol: String(text).split(":")[0] + ":" }); }
  set username(text) { this.#change({ username: percentEncode(text, "user") }); }
  set password(text) { this.#change({ password: percentEncode(text, "user") }); }
  set hostname(text) { this.#change({ hostname: String(text).split(/[/?#]/)[0] }); }
  set port(text) { this.#change({ port: String(text) }); }
  set pathname(text) { this.#change({ pathname: percentEncode(text, "path").replace(/^\/?/, "/") }); }
  set search(text) { this.#change({ search: text === "" ? "" : percentEncode(text, "search").replace(/^\??/, "?") }); }
  set hash(text) { this.#change({ hash: text === "" ? "" : String(text).replace(/^#?/, "#") }); }

  set host(text) {
    const [, hostname, port = this.port] = /^(.*?)(?::(\d+))?$/s.exec(String(text).split(/[/?#]/)[0]);
    this.#change({ hostname, port });
  }

  toString() { return this.href; }
  toJSON() { return this.href; }
}

Object.assign(globalThis, { URL, URLSearchParams });
