package dev.tarn.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.common.base.Ascii;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.tarn.testing.Api;
import dev.tarn.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The OpenAPI description, as one document in which Iceberg's specification lies under {@code
 * /iceberg}, so that no reference needs the network. Without a copy of that specification, each
 * part of it stands for any object.
 */
final class Description {
  static final Path FILE = Path.of("openapi/tarn.yaml");
  private static final Path ICEBERG =
      Path.of(System.getProperty("iceberg.spec", "../shared/spec/rest-catalog-open-api.yaml"));
  private static final Pattern ICEBERG_URL =
      Pattern.compile(
          "https://raw.githubusercontent.com/apache/iceberg/\\p{XDigit}+/open-api/rest-catalog-open-api.yaml#");
  private static final Set<String> METHODS =
      Set.of("get", "head", "post", "put", "patch", "delete");
  private static final YAMLMapper YAML = new YAMLMapper();

  /** A method on a path, with the parameters of both. */
  record Operation(JsonNode json, List<JsonNode> parameters) {
    List<String> parametersIn(String place) {
      return parameters.stream()
          .filter(parameter -> parameter.path("in").asText().equals(place))
          .map(parameter -> parameter.path("name").asText())
          .toList();
    }

    boolean needsToken() {
      return !(json.has("security") && json.get("security").isEmpty());
    }
  }

  private final SchemaRegistry schemas =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);
  private final ObjectNode document;
  private final Map<String, Operation> operations = new TreeMap<>();

  Description() throws IOException {
    document =
        (ObjectNode)
            YAML.readTree(ICEBERG_URL.matcher(Files.readString(FILE)).replaceAll("#/iceberg"));
    closeObjects(document);
    List<String> references = document.findValuesAsText("$ref");
    document.set("iceberg", Files.exists(ICEBERG) ? readIceberg() : standIn(references));
    assertThat(references)
        .as("references that lead nowhere")
        .noneMatch(reference -> document.at(reference.substring(1)).isMissingNode());
    document.get("paths").properties().forEach(path -> add(path.getKey(), path.getValue()));
  }

  /** By method and path, such as {@code GET /healthz}. */
  Map<String, Operation> operations() {
    return operations;
  }

  void checkRequest(String operation, String body) {
    JsonNode content = operations.get(operation).json().at("/requestBody/content");
    assertThat(content.isEmpty()).as("%s takes no body", operation).isEqualTo(body.isEmpty());
    if (content.has("application/json")) {
      validate("the request of " + operation, content.get("application/json"), body);
    }
  }

  void checkReply(String operation, Api.Response reply) {
    String what = "the " + reply.status() + " of " + operation;
    JsonNode all = operations.get(operation).json().get("responses");
    String status = Integer.toString(reply.status());
    JsonNode response =
        follow(all.path(reply.status() >= 400 && !all.has(status) ? "default" : status));
    assertThat(response.isObject()).as("%s is described: %s", what, reply.text()).isTrue();
    if (!response.has("content") || operation.startsWith("HEAD")) {
      assertThat(reply.text()).as(what).isEmpty();
      return;
    }
    String type = reply.header("Content-Type").replaceFirst(";.*", "");
    assertThat(response.get("content").fieldNames()).toIterable().as(what).contains(type);
    if (type.equals("application/json")) {
      validate(what, response.get("content").get(type), reply.text());
    }
  }

  private void validate(String what, JsonNode mediaType, String body) {
    ObjectNode schema = mediaType.get("schema").deepCopy();
    schema.set("components", document.get("components"));
    schema.set("iceberg", document.get("iceberg"));
    assertThat(
            schemas
                .getSchema(schema)
                .validate(
                    Scratch.unchecked(() -> Api.JSON.readTree(body)),
                    run -> run.executionConfig(config -> config.formatAssertionsEnabled(true))))
        .as("%s: %s", what, body)
        .isEmpty();
  }

  private void add(String path, JsonNode item) {
    for (Map.Entry<String, JsonNode> method : follow(item).properties()) {
      if (METHODS.contains(method.getKey())) {
        List<JsonNode> parameters =
            Stream.of(item, method.getValue())
                .flatMap(owner -> owner.path("parameters").valueStream())
                .map(this::follow)
                .toList();
        operations.put(
            Ascii.toUpperCase(method.getKey()) + " " + path,
            new Operation(method.getValue(), parameters));
      }
    }
  }

  JsonNode components() {
    return document.get("components");
  }

  JsonNode follow(JsonNode node) {
    return node.has("$ref") ? document.at(node.get("$ref").asText().substring(1)) : node;
  }

  /** The published schemas leave room for new fields; here, an undescribed field is a failure. */
  private static void closeObjects(JsonNode node) {
    node.forEach(Description::closeObjects);
    if (node instanceof ObjectNode schema && schema.has("properties")) {
      schema.put("additionalProperties", false);
    }
  }

  private static JsonNode readIceberg() throws IOException {
    JsonNode spec =
        YAML.readTree(Files.readString(ICEBERG).replaceAll("(\\$ref: *['\"]?)#", "$1#/iceberg"));
    // It declares OpenAPI 3.1, but marks nulls in the way of 3.0, which JSON Schema ignores.
    for (JsonNode schema : spec.findParents("nullable")) {
      if (schema.get("nullable").asBoolean() && schema.path("type").isTextual()) {
        String type = schema.get("type").asText();
        ((ObjectNode) schema).putArray("type").add(type).add("null");
      }
    }
    return spec;
  }

  private static JsonNode standIn(List<String> references) {
    ObjectNode root = YAML.createObjectNode();
    for (String reference : references) {
      if (reference.startsWith("#/iceberg/")) {
        String schema =
            reference.contains("/responses/") ? "/content/application~1json/schema" : "";
        root.withObject(reference.substring(1) + schema).put("type", "object");
      }
    }
    return root.get("iceberg");
  }
}
