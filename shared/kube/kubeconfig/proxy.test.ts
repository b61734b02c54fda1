import { expect, it } from "vitest";
import { proxyFor } from "./proxy.ts";

it.each([
  ["https://api.example.com", { HTTPS_PROXY: "upper:1", https_proxy: "lower:1" }, "http://upper:1/"],
  ["https://api.example.com", { HTTPS_PROXY: "", https_proxy: "socks5://lower:1" }, "socks5://lower:1"],
  ["https://api.example.com", { HTTP_PROXY: "plain:1", ALL_PROXY: "all:1" }, undefined],
  ["http://api.example.com", { HTTP_PROXY: "plain:1", HTTPS_PROXY: "secure:1" }, "http://plain:1/"],
  ["https://api.example.com", { HTTPS_PROXY: "secure:1", no_proxy: "example.com" }, undefined],
])("reaches %s under %j through %s", (server, env, proxy) => {
  expect(proxyFor(new URL(server), undefined, env)?.href).toBe(proxy);
});

it.each([
  ["localhost", "", true],
  ["127.0.0.2:6443", "", true],
  ["[::1]", "", true],
  ["example.com", "", false],
  ["example.com", "a, *", true],
  ["example.com", "a , EXAMPLE.com", true],
  ["api.example.com", "example.com", true],
  ["myexample.com", "example.com", false],
  ["example.com", ".example.com", false],
  ["example.com", "*.example.com", false],
  ["api.example.com", "*.example.com", true],
  ["example.com", "example.com:443", true],
  ["example.com:6443", "example.com:443", false],
  ["10.96.0.1", "10.96.0.0/12", true],
  ["10.112.0.1", "10.96.0.0/12", false],
  ["10.96.0.1:6443", "10.96.0.1:6443", true],
  ["10.96.0.1", "0.1,10.96.0.1/99,10.*,::/0", false],
  ["[fd00::1]", "fd00::/8", true],
  ["[fd00::1]", "fd00:0::1", true],
  ["[fd00::1]:6443", "[fd00::1]:6443", true],
])("for %s, NO_PROXY=%s leaves the proxy out: %s", (host, NO_PROXY, isDirect) => {
  expect(proxyFor(new URL(`https://${host}`), undefined, { HTTPS_PROXY: "proxy:1", NO_PROXY }) === undefined).toBe(
    isDirect,
  );
});

it("refuses a proxy of an unknown kind, and does not quote its password", () => {
  expect(() => proxyFor(new URL("https://example.com"), "ftp://ann:secret@proxy", {})).toThrow(
    /^proxy-url is no http, https or socks5 URL$/,
  );
});
