/** Decodes as Go does, which skips line breaks and nothing else. Undefined if Go would refuse the text. */
export function decodeBase64(text: string): Buffer | undefined {
  const joined = text.replace(/[\r\n]/g, "");
  const isValid = joined.length % 4 === 0 && !/[^A-Za-z0-9+/]/.test(joined.replace(/==?$/, ""));
  return isValid ? Buffer.from(joined, "base64") : undefined;
}
