package dev.tarn.api.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.hash.Hashing;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.change.Pointer;
import dev.tarn.http.Json;
import dev.tarn.http.Reply;
import dev.tarn.storage.VendedCredential;
import dev.tarn.table.LoadedMetadata;
import dev.tarn.table.MetadataFile;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.eclipse.jetty.ee10.servlet.HttpOutput;

/** Replies that carry a metadata file, whose bytes are spliced in without being parsed. */
final class MetadataReplies {
  /** All that shapes the reply to a load. */
  private record Shape(
      UUID id,
      EntryName name,
      Pointer pointer,
      boolean refsOnly,
      Optional<VendedCredential> credential) {}

  /** A reply's JSON up to the metadata, and its tag. */
  private record Head(String start, String etag) {}

  private static final Cache<Shape, Head> HEADS =
      Caffeine.newBuilder()
          .maximumSize(2000)
          .expireAfterWrite(Duration.ofMinutes(10))
          .executor(Runnable::run)
          .build();

  private MetadataReplies() {}

  /** The metadata alone, as a commit answers; the tag is that of a plain load. */
  static Reply plain(LoadedMetadata loaded) {
    Entry entry = loaded.entry();
    return splice(start(Json.object(), entry), loaded.file())
        .withHeader("ETag", etag(entry.pointer(), false, Json.object()));
  }

  /** A view, or a table that is only staged. */
  static Reply untagged(LoadedMetadata loaded, Optional<VendedCredential> credential) {
    return splice(start(fields(loaded.entry(), credential), loaded.entry()), loaded.file());
  }

  /** A table as a load answers, with a credential if there is one. */
  static Reply table(
      Entry table, MetadataFile file, boolean refsOnly, Optional<VendedCredential> credential) {
    Head head =
        HEADS.get(
            new Shape(table.id(), table.name(), table.pointer(), refsOnly, credential),
            shape -> {
              ObjectNode fields = fields(table, credential);
              return new Head(
                  start(fields, table), etag(table.pointer(), refsOnly, fields.get("config")));
            });
    return splice(head.start(), file).withHeader("ETag", head.etag());
  }

  static ObjectNode credentials(Entry table, Optional<VendedCredential> credential) {
    ObjectNode json = Json.object();
    ArrayNode list = json.putArray("storage-credentials");
    credential.ifPresent(
        vended ->
            list.addObject().put("prefix", vended.prefix()).set("config", config(table, vended)));
    return json;
  }

  /** Some clients read a credential only from the first place, and some only from the second. */
  private static ObjectNode fields(Entry entry, Optional<VendedCredential> credential) {
    ObjectNode fields =
        Json.object()
            .set("config", credential.map(vended -> config(entry, vended)).orElseGet(Json::object));
    return credential.isEmpty() ? fields : fields.setAll(credentials(entry, credential));
  }

  /** On 304 a client keeps its old credential, so the tag changes with the credential too. */
  private static String etag(Pointer pointer, boolean refsOnly, JsonNode config) {
    return etag(pointer.location() + "\n" + pointer.sha256() + refsOnly + config);
  }

  static String etag(String shape) {
    return '"' + Hashing.sha256().hashString(shape, UTF_8).toString().substring(0, 32) + '"';
  }

  private static ObjectNode config(Entry table, VendedCredential credential) {
    ObjectNode config = Json.object();
    new TreeMap<>(credential.config()).forEach(config::put);
    // The id keeps it working after a rename.
    return config.put(
        credential.refreshEndpointKey(), refreshEndpoint(table.name()) + "?table-id=" + table.id());
  }

  /** Relative to the client's own uri. */
  static String refreshEndpoint(EntryName table) {
    return "v1/%s/namespaces/%s/tables/%s/credentials"
        .formatted(
            table.namespace().catalog(), encode(table.namespace().joined()), encode(table.name()));
  }

  private static String encode(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20").replace(".", "%2E");
  }

  private static String start(ObjectNode fields, Entry entry) {
    Pointer pointer = entry.committed();
    String json =
        fields.put("metadata-location", pointer == null ? null : pointer.location()).toString();
    return json.substring(0, json.length() - 1) + ",\"metadata\":";
  }

  private static Reply splice(String head, MetadataFile file) {
    byte[] start = head.getBytes(UTF_8);
    int length = start.length + file.pointer().bytes() + 1;
    return Reply.ok(
            out -> {
              out.write(start);
              // Handed an array, Jetty would send it in small slices, a system call each.
              if (out instanceof HttpOutput socket && length > socket.getBufferSize()) {
                socket.write(file.buffer());
              } else {
                file.writeTo(out);
              }
              out.write('}');
            })
        .withHeader("Content-Length", Integer.toString(length));
  }
}
