package dev.tarn.cli.access;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.common.io.CharStreams;
import dev.tarn.api.google.IamPolicy;
import dev.tarn.cli.client.Client;
import dev.tarn.cli.client.Failure;
import dev.tarn.http.RecordReader;
import dev.tarn.storage.Text;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A policy in JSON or YAML. It is read strictly, since whatever were skipped would be revoked. */
record PolicyFile(Path path) {
  IamPolicy read() {
    JsonNode policy = parse(text());
    require(
        policy.path("bindings").isArray(),
        "it has no list named bindings. To remove every grant, write 'bindings: []'");
    requireOnly(policy, "version", "etag", "bindings");
    require(!policy.path("etag").isContainerNode(), "its etag is not text");
    int number = 0;
    for (JsonNode binding : policy.get("bindings")) {
      String which = "binding " + ++number;
      require(!binding.has("condition"), which + " has a condition, which Tarn does not support");
      requireOnly(binding, "role", "members");
      require(binding.path("role").isTextual(), which + " has no role");
      JsonNode members = binding.path("members");
      require(
          members.isArray()
              && !members.isEmpty()
              && members.valueStream().allMatch(JsonNode::isTextual),
          which + " needs a list of members, each like user:ana@example.com");
    }
    return new IamPolicy(
        policy.path("etag").asText(""),
        policy
            .get("bindings")
            .valueStream()
            .map(binding -> RecordReader.REQUEST.read(binding, IamPolicy.Binding.class)));
  }

  private String text() {
    try (Reader reader = new UnicodeReader(Files.newInputStream(path))) {
      return CharStreams.toString(reader);
    } catch (CharacterCodingException e) {
      throw refusal("it is not Unicode text. Save it as UTF-8");
    } catch (IOException e) {
      throw refusal("the file cannot be opened. Check the path and its permissions");
    }
  }

  private JsonNode parse(String text) {
    // YAML's parser would read most JSON, but none that is indented with tabs.
    boolean json = text.strip().startsWith("{");
    ObjectMapper mapper = json ? Client.JSON : new YAMLMapper();
    try (JsonParser parser = mapper.createParser(text)) {
      parser.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
      List<JsonNode> documents = mapper.readValues(parser, JsonNode.class).readAll();
      require(
          documents.size() == 1,
          documents.isEmpty() ? "it is empty" : "it holds more than one document");
      return documents.get(0);
    } catch (JsonProcessingException e) {
      throw refusal(
          "it %s, near line %d"
              .formatted(
                  e.getOriginalMessage().startsWith("Duplicate")
                      ? "repeats a field"
                      : "is not valid " + (json ? "JSON" : "YAML"),
                  requireNonNullElse(e.getLocation(), JsonLocation.NA).getLineNr()));
    } catch (IOException e) {
      throw refusal("it is neither JSON nor YAML");
    }
  }

  private void requireOnly(JsonNode object, String... known) {
    for (var field : object.properties()) {
      require(
          List.of(known).contains(field.getKey()),
          Text.quote(field.getKey()) + " is not one of the fields " + String.join(", ", known));
    }
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw refusal(otherwise);
    }
  }

  private Failure refusal(String reason) {
    return new Failure("Cannot read a policy from " + path + ": " + reason + ".");
  }
}
