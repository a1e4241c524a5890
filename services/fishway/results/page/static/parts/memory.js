// What this browser remembers for its user.
export const recall = (key, otherwise) => JSON.parse(localStorage.getItem(`fishway.${key}`)) ?? otherwise;

export const remember = (key, value) => localStorage.setItem(`fishway.${key}`, JSON.stringify(value));
