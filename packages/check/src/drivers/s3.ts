import aws4 from "aws4";
import { formatAddress } from "../binding/target.js";
import { databaseRefused, loginRejected, StageFailed, wrongProtocol } from "../login/failure.js";
import type { LogIn } from "./driver.js";
import { httpGet } from "./http.js";

const REJECTIONS = ["InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken"];
const WRONG_REGION = ["AuthorizationHeaderMalformed", "PermanentRedirect", "InvalidRegion"];

export const logIn: LogIn = async (request) => {
  const { username = "", password = "", database: bucket, settings } = request.target;
  const { path = "/", headers = {} } = aws4.sign(
    {
      service: "s3",
      region: settings.region ?? "us-east-1",
      host: formatAddress(request.server).replace(request.tls ? /:443$/ : /:80$/, ""),
      path: bucket ? `/${encodeURIComponent(bucket)}?list-type=2&max-keys=1` : "/",
    },
    { accessKeyId: username, secretAccessKey: password, sessionToken: settings.sessionToken },
  );
  const { status, body } = await httpGet(request, path, headers);
  if (status === 200 && /<List(Bucket|AllMyBuckets)Result/.test(body)) return {};
  const code = /<Code>(\w{1,64})<\/Code>/.exec(body)?.[1];
  if (!code) throw status === 200 ? wrongProtocol("login") : new Error(`HTTP ${status}`);
  if (REJECTIONS.includes(code)) throw loginRejected(code);
  if (WRONG_REGION.includes(code))
    throw new StageFailed("database", `the bucket is in another region (${code})`, "correct the region");
  // The signature is checked first, so a key that may not list buckets has logged in.
  if (code === "AccessDenied" && !bucket) return {};
  if (["AccessDenied", "NoSuchBucket", "InvalidBucketName"].includes(code))
    throw databaseRefused("bucket", code);
  throw new Error(code);
};
