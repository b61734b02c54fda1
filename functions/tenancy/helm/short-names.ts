/* multi-tenancy-operator's ConfigMaps have short keys, such as `chart`, and its Deployment mounts each under its file's name. */

const FILE_NAMES = new Map([
  ["chart", "Chart.yaml"],
  ["values", "values.yaml"],
  ["requirements", "requirements.yaml"],
  ["ignore", ".helmignore"],
  ["templates/helpers", "templates/_helpers.tpl"],
  ["templates/notes", "templates/NOTES.txt"],
]);

/** Gives the files of a chart that has `chart` in place of `Chart.yaml` the names that helm expects. */
export function withFileNames<V>(files: Map<string, V>): Map<string, V> {
  if (files.has("Chart.yaml") || !files.has("chart")) return files;
  const nameOf = (path: string): string => {
    const name = FILE_NAMES.get(path) ?? (/^templates\/[^.]+$/.test(path) ? `${path}.yaml` : path);
    return files.has(name) ? path : name;
  };
  return new Map([...files].map(([path, content]) => [nameOf(path), content]));
}
