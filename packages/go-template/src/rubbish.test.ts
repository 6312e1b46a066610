import { expect, test } from "vitest";
import { compile, templateData } from "./index.js";

const ENTRIES = {
  host: "db",
  port: "5432",
  typed: "5432\n",
  empty: "",
  password: "hunter2",
  json: '{"port":5432,"tls":true,"ratio":1.5}',
  url: "postgres://app:p%40ss@db.example.com:25060/shop",
  bare: "postgres://[2001:db8::7]/shop",
  several: "mongodb://a:27017,b:27018/shop",
};

const render = (source: string, optional: string[] = []) =>
  Buffer.from(compile(source).render(templateData(Object.entries(ENTRIES), optional))).toString();

test.each([
  ['{{ printf "%s:%d" .host .port }}', "db:5432"],
  ['{{ printf "%06d" .typed }}', "005432"],
  ['{{ $j := fromJson .json }}{{ printf "%d %s %s %s" $j.port $j.port $j.tls 7 }}', "5432 5432 true 7"],
  ['{{ int .typed }} {{ atoi " 08\\r\\n" }} {{ int "007" }}', "5432 8 7"],
  [
    '{{ int "0x1F" }} {{ int "1_0" }} {{ int "3.0" }} {{ int "+4" }} {{ int -3.9 }} {{ int true }}',
    "31 10 3 4 -3 1",
  ],
  ['{{ atoi "010" }} {{ atoi "-3" }} {{ printf "%.[1]*[2]f" 3 1.5 }}', "10 -3 1.500"],
  ["{{ .empty | int | default 5432 }}", "5432"],
  ['{{ index . "pool" | atoi | default 5 }}', "5"],
  ['{{ if lt (index . "pool" | int) 5 }}few{{ end }}', "few"],
  ['{{ index . "pool" | default "" }}|{{ index . "empty" }}|', "||"],
  ['{{ index . "pool" | trim | upper | default "none" }}', "none"],
  ['{{ $p := index . "pool" }}{{ if $p }}{{ $p }}{{ else }}no{{ end }}', "no"],
  ['{{ with get . "pool" }}{{ . }}{{ end }}{{ eq (index . "pool") "" }}', "true"],
  ['{{ coalesce (index . "pool") .host }} {{ or (index . "pool") .host }}', "db db"],
  ['{{ ternary .host (index . "pool") true }}', "db"],
  ['{{ range index (fromJson .json) "hosts" }}x{{ else }}none{{ end }}', "none"],
  ["{{ $u := urlParse .url }}{{ $u.port }} {{ $u.username }} {{ $u.password }}", "25060 app p@ss"],
  ['{{ get (urlParse .url) "port" | default "5432" }} {{ hasKey (urlParse .url) "port" }}', "25060 true"],
  ['{{ (urlParse .bare).port | default "5432" }} {{ hasKey (urlParse .bare) "port" }}', "5432 false"],
])("%s gives what its author meant", (source, output) => {
  expect(render(source)).toBe(output);
});

test.each([
  ['{{ printf "%d" .password }}', "does not fit its argument, of type string"],
  ['{{ printf "%d" (fromJson .json).ratio }}', "of type float64"],
  ['{{ printf "%s:%s" .host }}', "more verbs than arguments"],
  ['{{ printf "%s" .host .password }}', "fewer verbs than arguments"],
  ['{{ printf "100%" }}', "write %% for a percent sign"],
  ['{{ printf "%[3]s" .host }}', "names no argument"],
  ['{{ printf "%*s" .host .host }}', "no int for it"],
  ["{{ int .password | default 1 }}", "not a whole number"],
  ['{{ atoi "5432x" }}', "not a whole number"],
  ['{{ atoi "99999999999999999999" }}', "too large"],
  ['{{ int "0440" }}', "use atoi for decimal"],
  ["{{ int .empty }}", "an empty value is not a number"],
  ['{{ index . "pasword" }}', 'no key "pasword"; did you mean "password"?'],
  ["{{ .pasword }}", 'no key "pasword"; did you mean "password"?'],
  ['{{ get . "pwd" | uriescape }}', 'no key "pwd"; if it is optional, handle its absence'],
  ['{{ printf "%s:%s" .host (index . "pwd") }}', 'no key "pwd"'],
  ['{{ $p := index . "pwd" }}{{ $p | quote }}', 'no key "pwd"'],
  ['{{ with printf "a%s" (index . "pwd") }}{{ . }}{{ end }}', 'no key "pwd"'],
  ['{{ default "x" (print "a" (index . "pwd")) }}', 'no key "pwd"'],
  ['{{ or (index . "pw") (index . "pwd") }}', 'no key "pwd"'],
  ['{{ toJson (dict "password" (index . "pwd")) }}', 'no key "pwd"'],
  ['{{ (dict "a" (index . "pwd")).a }}', 'no key "pwd"'],
  ['{{ $m := dict }}{{ $_ := set $m "a" (index . "pwd") }}', 'no key "pwd"'],
  ['{{ range splitList "," (index . "pwd") }}{{ . }}{{ end }}', 'no key "pwd"'],
  ['{{ define "t" }}{{ . }}{{ end }}{{ template "t" index . "pwd" }}', 'no key "pwd"'],
  ['{{ pemCertificates "-----BEGIN TRUSTED CERTIFICATE-----" }}', "in another form"],
  ["{{ index . .password }}", "no such key"],
  ["{{ (urlParse .bare).port }}", 'no key "port"'],
  ["{{ (urlParse .several).port | default 1 }}", "several hosts"],
  ['{{ get (urlParse .url) "dbname" | default "app" }}', "choose from fragment, host, hostname"],
])("%s fails, and shows no value", (source, message) => {
  expect(() => render(source)).toThrow(message);
  expect(() => render(source)).not.toThrow("hunter2");
});

test("an entry that is known to be optional may be printed through index, and no other", () => {
  expect(render('/{{ index . "database" | uriescape }}', ["database"])).toBe("/");
  expect(() => render('{{ index . "databse" }}', ["database"])).toThrow("no key");
  expect(() => render("{{ .database }}", ["database"])).toThrow("no key");
});
