// What an entry is for. Nothing declares that, so its name must tell.
const CREDENTIAL =
  /pass(word|wd|phrase)|(pass|pwd|secret|token|(api|access|account|private|secret)[-_.]?key|\.key)$/i;
const AUTHORITY =
  /(^|[-_.])(ca|cacerts?|certificates|authority|(ssl)?rootcert|root\.crt|truststore)($|[-_.])/i;

export const isCredentialName = (name: string): boolean => CREDENTIAL.test(name);

export const isAuthorityName = (name: string): boolean => AUTHORITY.test(name);
