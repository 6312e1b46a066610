// All that the docs show to programs. Everything else is internal, and free to change.
export * as sdk from "@svcbind/mapper-sdk";
export * as sdkInstall from "@svcbind/mapper-sdk/install";
export * as sdkTesting from "@svcbind/mapper-sdk/testing";

export { default as annotationsMapper } from "@svcbind/mapper-annotations";
export { default as goTemplateMapper } from "@svcbind/mapper-go-template";
export { default as handlebarsMapper } from "@svcbind/mapper-handlebars";
export { default as jsonpathMapper } from "@svcbind/mapper-jsonpath";
export { default as keystoreMapper } from "@svcbind/mapper-keystore";
export { default as passwordMapper } from "@svcbind/mapper-password";
export { default as recipeMapper } from "@svcbind/mapper-recipe";
export { default as selectorMapper } from "@svcbind/mapper-selector";
export { default as sharingMapper } from "@svcbind/mapper-sharing";
export { default as typeProviderMapper } from "@svcbind/mapper-type-provider";

export { compile, templateData, TemplateError } from "@svcbind/go-template";
export { Budget, compilePath, compileQuery, compileTemplate, parseFixedPath } from "@svcbind/jsonpath";
