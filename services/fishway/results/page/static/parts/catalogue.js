// The cameras and species that the menus offer.
import { get } from "./api.js";
import { field, h, menu } from "./dom.js";
import { recall, remember } from "./memory.js";
import { NOT_A_FISH, UNKNOWN } from "./words.js";

const COLOURS = 9;
export const catalogue = { cameras: [], species: [] };

// A species keeps its place, and so its key and colour, however the counts change.
export async function loadCatalogue() {
  const { cameras, species, keyed_species: keyed } = await get("catalogue");
  const familiar = recall("species", []).filter((name) => species.includes(name));
  Object.assign(catalogue, { cameras, species: [...new Set([...keyed, ...familiar, ...species])] });
  remember("species", catalogue.species);
  return catalogue;
}

export function noteSpecies(name) {
  if ([null, UNKNOWN, NOT_A_FISH, ...catalogue.species].includes(name)) return;
  catalogue.species.push(name);
  remember("species", catalogue.species);
}

export function colourOf(species) {
  const place = catalogue.species.indexOf(species);
  return place < 0 ? "var(--unknown)" : `var(--species-${place % COLOURS})`;
}

export const speciesLabel = (name) =>
  h("span", { class: "species" }, h("i", { style: { background: colourOf(name) } }), h("bdi", {}, name));

export const speciesOptions = () => [UNKNOWN, ...catalogue.species].map((name) => [name, name]);

export const cameraWithId = (id) => catalogue.cameras.find((camera) => String(camera.id) === String(id));

export const cameraName = (camera) => (camera ? `${camera.site} / ${camera.name}` : "");

export const cameraOptions = () => catalogue.cameras.map((camera) => [camera.id, cameraName(camera)]);

export const cameraField = (camera, onchange) => field("Camera", menu(cameraOptions(), camera.id, onchange));

// For a form: a site as a whole, or one camera. `scopeOf` reads the chosen value.
export function scopeOptions(whole) {
  const sites = [...new Set(catalogue.cameras.map(({ site }) => site))].map((site) => [{ site }, `${site}, ${whole}`]);
  const cameras = catalogue.cameras.map((camera) => [{ camera: camera.id }, cameraName(camera)]);
  return [...sites, ...cameras].map(([scope, label]) => [JSON.stringify(scope), label]);
}

export function scopeOf({ scope, ...values }) {
  const given = Object.entries(values).filter(([, value]) => value !== "");
  return { ...Object.fromEntries(given), ...JSON.parse(scope || "{}") };
}
