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
import dev.tarn.http.AcceptEncoding;
import dev.tarn.http.GzipTail;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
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
    byte[] start() {
      String json = Reply.json(this).text();
      return (json.substring(0, json.length() - 1) + ",\"metadata\":").getBytes(UTF_8);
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

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Head(byte[] start, String etag) {}

  private static final byte[] END = {'}'};
  private static final String ACCEPT_ENCODING = "Accept-Encoding";
  private static final CompressedMetadata COMPRESSED = new CompressedMetadata();

  private static final Cache<Shape, Head> HEADS =
      Caffeine.newBuilder()
          .maximumWeight(16 << 20)
          .weigher((Shape shape, Head head) -> 2048 + 2 * head.start().length)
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

  /** A table that was just created or registered. */
  static Reply table(Loaded table) {
    Head head = headOf(table);
    return splice(head.start(), table.file()).withHeader("ETag", head.etag());
  }

  /** Answers a load, with 304 if the client holds the same reply. */
  static Reply loadedTable(Request request, Loaded table) {
    Head head = headOf(table);
    for (String held : request.headerList("If-None-Match")) {
      if (held.equals(head.etag()) || held.equals(weak(head.etag()))) {
        return new Reply(304, Map.of("ETag", held, "Vary", ACCEPT_ENCODING), null);
      }
    }
    GzipTail tail = COMPRESSED.tailFor(table.file(), AcceptEncoding.of(request));
    return tail == null
        ? new Reply(
            200,
            Map.of("ETag", head.etag(), "Vary", ACCEPT_ENCODING),
            table.file().between(head.start(), END))
        : gzipped(head.start(), tail).withHeader("ETag", weak(head.etag()));
  }

  static Reply loadedView(Request request, Loaded view) {
    byte[] start = Fields.of(view.storage(), view.file().pointer().location()).start();
    GzipTail tail = COMPRESSED.tailFor(view.file(), AcceptEncoding.of(request));
    return tail == null
        ? splice(start, view.file()).withHeader("Vary", ACCEPT_ENCODING)
        : gzipped(start, tail);
  }

  /** A compressed reply means the same as the plain one, but has other bytes. */
  private static String weak(String etag) {
    return "W/" + etag;
  }

  private static Head headOf(Loaded table) {
    return HEADS.get(
        new Shape(table.file().pointer(), table.refsOnly(), table.storage()),
        shape ->
            new Head(Fields.of(shape.storage(), shape.pointer().location()).start(), shape.etag()));
  }

  /** A staged table's metadata has not been stored, so it has no location and no tag. */
  static Reply staged(Loaded table) {
    return splice(Fields.of(table.storage(), "").start(), table.file());
  }

  /** A view that was just committed. */
  static Reply view(MetadataFile file) {
    return splice(Fields.of(StorageAccess.NONE, file.pointer().location()).start(), file);
  }

  private static Reply splice(byte[] start, MetadataFile file) {
    return Reply.ok(file.between(start, END));
  }

  private static Reply gzipped(byte[] start, GzipTail tail) {
    return new Reply(
        200, Map.of("Content-Encoding", "gzip", "Vary", ACCEPT_ENCODING), tail.after(start));
  }
}
