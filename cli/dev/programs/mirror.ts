/** `LULL_DOWNLOAD_MIRROR=off` forbids downloads. */
export function mayDownload(): boolean {
  return process.env.LULL_DOWNLOAD_MIRROR !== "off";
}

/** Where to get a maker's file: `https://HOST/PATH` is `MIRROR/HOST/PATH` on a mirror. */
export function mirrored(address: string): URL {
  const [url, setting] = [new URL(address), process.env.LULL_DOWNLOAD_MIRROR];
  if (!setting) return url;
  const mirror = URL.parse(setting);
  if (!mirror || !/^https?:$/.test(mirror.protocol) || mirror.username || mirror.password)
    throw new Error('LULL_DOWNLOAD_MIRROR must be "off", or an http or https URL with no login');
  mirror.pathname = `${mirror.pathname.replace(/\/$/, "")}/${url.host}${url.pathname}`;
  return mirror;
}
