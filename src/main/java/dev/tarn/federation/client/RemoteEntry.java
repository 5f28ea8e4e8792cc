package dev.tarn.federation.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.table.MetadataFile;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.util.JsonUtil;

/**
 * A remote table or view.
 *
 * @param file the metadata as the remote sent it, of any format version. Its location is empty if
 *     the remote gave none.
 */
public record RemoteEntry(MetadataFile file, StorageSettings storage) {
  /**
   * Empty if the reply is not a valid load response. The metadata can be large, so it is skimmed
   * and not parsed.
   */
  static Optional<RemoteEntry> parse(
      Answer answer, Map<String, String> catalogSettings, boolean credentials) {
    byte[] body = answer.body();
    ObjectNode rest = JsonUtil.mapper().createObjectNode();
    byte[] metadata = null;
    String location = "";
    try (JsonParser json = JsonUtil.mapper().createParser(body)) {
      json.nextToken();
      for (String field; (field = json.nextFieldName()) != null; ) {
        if (json.nextToken() == JsonToken.START_OBJECT && field.equals("metadata")) {
          int start = (int) json.currentTokenLocation().getByteOffset();
          if (start < 0) {
            throw new IOException("Not UTF-8");
          }
          location = skimForLocation(json);
          metadata = Arrays.copyOfRange(body, start, (int) json.currentLocation().getByteOffset());
        } else {
          rest.set(field, json.readValueAsTree());
        }
      }
    } catch (IOException notJson) {
      return Optional.empty();
    }
    return metadata == null || location.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new RemoteEntry(
                new MetadataFile(rest.path("metadata-location").asText(""), metadata),
                StorageSettings.of(catalogSettings, rest, location, credentials)));
  }

  private static String skimForLocation(JsonParser json) throws IOException {
    String location = "";
    for (String field; (field = json.nextFieldName()) != null; json.skipChildren()) {
      if (json.nextToken() == JsonToken.VALUE_STRING && field.equals("location")) {
        location = json.getText();
      }
    }
    return location;
  }
}
