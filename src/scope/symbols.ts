/** A claim on `A` covers `A` and every `A.x`. */
export function coversName(claimed: string, name: string): boolean {
  return name === claimed || name.startsWith(`${claimed}.`);
}

export function namesOverlap(a: string, b: string): boolean {
  return coversName(a, b) || coversName(b, a);
}
