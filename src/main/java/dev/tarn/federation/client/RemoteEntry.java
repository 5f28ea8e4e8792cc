package dev.tarn.federation.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.tarn.table.MetadataFile;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.util.JsonUtil;

/**
 * A remote table or view.
 *
 * @param uuid in lower case; empty for a version 1 table that has none
 * @param file the metadata as the remote sent it, of any format version. Its location is empty if
 *     the remote gave none.
 */
public record RemoteEntry(String uuid, MetadataFile file, StorageSettings storage) {
  /**
   * Empty if the reply is not a valid load response. The metadata can be large, so it is skimmed
   * and not parsed.
   */
  static Optional<RemoteEntry> parse(
      Answer answer, Map<String, String> catalogSettings, boolean credentials) {
    byte[] body = answer.body();
    ObjectNode rest = JsonUtil.mapper().createObjectNode();
    byte[] metadata = null;
    Map<String, String> texts = Map.of();
    try (JsonParser json = JsonUtil.mapper().createParser(body)) {
      json.nextToken();
      for (String field; (field = json.nextFieldName()) != null; ) {
        if (json.nextToken() == JsonToken.START_OBJECT && field.equals("metadata")) {
          int start = (int) json.currentTokenLocation().getByteOffset();
          if (start < 0) {
            throw new IOException("Not UTF-8");
          }
          texts = skimForTexts(json);
          metadata = Arrays.copyOfRange(body, start, (int) json.currentLocation().getByteOffset());
        } else {
          rest.set(field, json.readValueAsTree());
        }
      }
    } catch (IOException notJson) {
      return Optional.empty();
    }
    String location = texts.getOrDefault("location", "");
    String uuid = texts.getOrDefault("table-uuid", texts.getOrDefault("view-uuid", ""));
    return metadata == null || location.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new RemoteEntry(
                Ascii.toLowerCase(uuid),
                new MetadataFile(rest.path("metadata-location").asText(""), metadata),
                StorageSettings.of(catalogSettings, rest, location, credentials)));
  }

  /** The object's own fields that hold text. */
  private static Map<String, String> skimForTexts(JsonParser json) throws IOException {
    Map<String, String> texts = new HashMap<>();
    for (String field; (field = json.nextFieldName()) != null; json.skipChildren()) {
      if (json.nextToken() == JsonToken.VALUE_STRING) {
        texts.put(field, json.getText());
      }
    }
    return texts;
  }
}
