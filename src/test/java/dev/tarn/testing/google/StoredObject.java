package dev.tarn.testing.google;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** One generation of an object. */
final class StoredObject {
  private final Location location;
  private final byte[] content;
  private final long generation;
  private final String contentType;
  private final JsonNode customMetadata;
  private final Hashes hashes;
  private volatile Instant created = Instant.now().truncatedTo(ChronoUnit.MILLIS);

  StoredObject(Location location, byte[] content, JsonNode metadata, long generation) {
    this.location = location;
    this.content = content;
    this.generation = generation;
    this.contentType = metadata.path("contentType").asText("application/octet-stream");
    this.customMetadata = metadata.path("metadata");
    this.hashes = Hashes.of(content);
  }

  void backdate(Duration age) {
    created = created.minus(age);
  }

  Location location() {
    return location;
  }

  byte[] content() {
    return content;
  }

  long generation() {
    return generation;
  }

  String contentType() {
    return contentType;
  }

  Hashes hashes() {
    return hashes;
  }

  /** Returns the object resource of the JSON API, in which 64-bit numbers are strings. */
  ObjectNode resource() {
    ObjectNode resource =
        Json.object()
            .put("kind", "storage#object")
            .put("id", location.bucket() + "/" + location.name() + "/" + generation)
            .put("bucket", location.bucket())
            .put("name", location.name())
            .put("generation", Long.toString(generation))
            .put("metageneration", "1")
            .put("contentType", contentType)
            .put("storageClass", "STANDARD")
            .put("size", Integer.toString(content.length))
            .put("crc32c", hashes.crc32c())
            .put("md5Hash", hashes.md5())
            .put("etag", Long.toHexString(generation))
            .put("timeCreated", created.toString())
            .put("updated", created.toString());
    if (customMetadata.isObject()) {
      resource.set("metadata", customMetadata);
    }
    return resource;
  }
}
