package dev.tarn.cli.bench;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tarn.cli.client.Client;
import java.io.IOException;
import java.net.ProtocolException;

/** A table's newest snapshot: all that a writer must know in order to append. */
record CurrentSnapshot(long id, long sequence) {
  static final CurrentSnapshot NONE = new CurrentSnapshot(-1, 0);

  /** Reads a load's reply only as far as the two fields, which come before the snapshots. */
  static CurrentSnapshot scan(String loaded) throws IOException {
    Long id = null;
    Long sequence = null;
    try (JsonParser json = Client.JSON.createParser(loaded)) {
      json.nextToken();
      while (json.nextToken() == JsonToken.FIELD_NAME) {
        String field = json.currentName();
        json.nextToken();
        switch (field) {
          case "metadata" -> {}
          case "current-snapshot-id" -> id = json.getValueAsLong(NONE.id);
          case "last-sequence-number" -> sequence = json.getLongValue();
          default -> json.skipChildren();
        }
        if (id != null && sequence != null) {
          return new CurrentSnapshot(id, sequence);
        }
      }
    }
    throw new ProtocolException("the table has no current snapshot");
  }
}
