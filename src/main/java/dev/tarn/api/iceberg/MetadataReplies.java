package dev.tarn.api.iceberg;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.ALWAYS;
import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;
import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import dev.tarn.change.Pointer;
import dev.tarn.http.Reply;
import dev.tarn.read.Loaded;
import dev.tarn.read.StorageAccess;
import dev.tarn.table.LoadedMetadata;
import dev.tarn.table.MetadataFile;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Replies that carry a metadata file, whose bytes are spliced in without being parsed. */
final class MetadataReplies {
  record Credential(String prefix, Map<String, String> config) {}

  record Credentials(@JsonProperty("storage-credentials") List<Credential> all) {
    static Credentials of(StorageAccess storage) {
      return new Credentials(
          storage.credentials().entrySet().stream()
              .map(entry -> new Credential(entry.getKey(), entry.getValue()))
              .toList());
    }
  }

  /** The fields of a reply that come before the metadata. */
  record Fields(
      @JsonInclude(NON_NULL) @Nullable Map<String, String> config,
      @JsonInclude(NON_EMPTY) @JsonProperty("storage-credentials") List<Credential> credentials,
      @JsonInclude(ALWAYS) @JsonProperty("metadata-location") @Nullable String location) {
    static Fields of(StorageAccess storage, String location) {
      return new Fields(
          storage.config(), Credentials.of(storage).all(), Strings.emptyToNull(location));
    }

    /** The reply's JSON up to where the metadata goes. */
    String start() {
      String json = Reply.json(this).text();
      return json.substring(0, json.length() - 1) + ",\"metadata\":";
    }
  }

  /** Everything that the head of a table's reply depends on. */
  private record Shape(Pointer pointer, boolean refsOnly, StorageAccess storage) {
    /** A client keeps its old credential after a 304, so the tag changes with the credential. */
    String etag() {
      String all =
          pointer.location()
              + "\n"
              + pointer.sha256()
              + refsOnly
              + storage.config()
              + storage.credentials();
      return '"' + Hashing.sha256().hashString(all, UTF_8).toString().substring(0, 32) + '"';
    }
  }

  private record Head(String start, String etag) {}

  private static final Cache<Shape, Head> HEADS =
      Caffeine.newBuilder()
          .maximumWeight(16 << 20)
          .weigher((Shape shape, Head head) -> 2048 + 2 * head.start().length())
          .expireAfterWrite(Duration.ofMinutes(10))
          .executor(Runnable::run)
          .build();

  private MetadataReplies() {}

  /** The metadata alone, as a commit answers. Its tag is the one that a plain load would give. */
  static Reply plain(LoadedMetadata loaded) {
    Pointer pointer = loaded.entry().pointer();
    return splice(new Fields(null, List.of(), pointer.location()).start(), loaded.file())
        .withHeader("ETag", new Shape(pointer, false, StorageAccess.NONE).etag());
  }

  static Reply table(Loaded table) {
    Head head =
        HEADS.get(
            new Shape(table.file().pointer(), table.refsOnly(), table.storage()),
            shape ->
                new Head(
                    Fields.of(shape.storage(), shape.pointer().location()).start(), shape.etag()));
    return splice(head.start(), table.file()).withHeader("ETag", head.etag());
  }

  /** A staged table's metadata has not been stored, so it has no location and no tag. */
  static Reply staged(Loaded table) {
    return splice(Fields.of(table.storage(), "").start(), table.file());
  }

  static Reply view(MetadataFile file, StorageAccess storage) {
    return splice(Fields.of(storage, file.pointer().location()).start(), file);
  }

  private static Reply splice(String head, MetadataFile file) {
    byte[] start = head.getBytes(UTF_8);
    return Reply.ok(
            out -> {
              out.write(start);
              file.writeTo(out);
              out.write('}');
            })
        .withHeader("Content-Length", Integer.toString(start.length + file.length() + 1));
  }
}
