import { ApiError, fieldAt, type Client } from "@svcbind/kube";

export interface AccessQuestion {
  account: { namespace: string; name: string };
  verb: string;
  group: string;
  resource: string;
  subresource?: string;
  /** Without one, all namespaces. */
  namespace?: string | undefined;
}

/** Whether a ServiceAccount has a right. Undefined if the caller may not ask. */
export type AccessReview = (question: AccessQuestion) => Promise<boolean | undefined>;

export function accessReview(client: Client): AccessReview {
  return async ({ account: { namespace, name }, ...resourceAttributes }) => {
    const spec = {
      user: `system:serviceaccount:${namespace}:${name}`,
      groups: ["system:authenticated", "system:serviceaccounts", `system:serviceaccounts:${namespace}`],
      resourceAttributes,
    };
    try {
      const path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
      return fieldAt(await client.request("POST", path, { body: { spec } }), "status", "allowed") === true;
    } catch (error) {
      if (error instanceof ApiError) return undefined;
      throw error;
    }
  };
}
