package dev.tarn.api.iceberg;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.hash.HashCode;
import dev.tarn.http.AcceptEncoding;
import dev.tarn.http.GzipTail;
import dev.tarn.table.MetadataFile;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Decides which loads are worth compressing, and keeps each such metadata file compressed. */
final class CompressedMetadata {
  /** A smaller file fits in the first packets anyway. */
  private static final int MIN_BYTES = 4096;

  /**
   * Compressing a file costs as much as sending it many times. A lone writer loads each of its
   * files up to three times before its next commit, and should not pay for that.
   */
  private static final int COMPRESS_AT_LOAD = 4;

  private static final long MAX_BYTES = Math.min(Runtime.getRuntime().maxMemory(), 2L << 30) / 32;

  private record Seen(AtomicInteger loads, @Nullable GzipTail tail) {}

  /** By content, because in end-user mode, or from a remote, each load may read the file anew. */
  private final Cache<HashCode, Seen> files =
      Caffeine.newBuilder()
          .maximumWeight(MAX_BYTES)
          .weigher(
              (HashCode hash, Seen seen) ->
                  256 + (seen.tail() == null ? 0 : seen.tail().compressedBytes()))
          .expireAfterAccess(Duration.ofHours(1))
          .executor(Runnable::run)
          .build();

  /** The file and the brace that ends its reply; null if this load is to go uncompressed. */
  @Nullable GzipTail tailFor(MetadataFile file, AcceptEncoding accepted) {
    boolean required = accepted == AcceptEncoding.GZIP;
    if (accepted == AcceptEncoding.PLAIN || (!required && file.length() < MIN_BYTES)) {
      return null;
    }
    // Its bytes hold the time of this load, so they are not those that its hash stands for.
    if (file.isRedated()) {
      return required ? compress(file) : null;
    }
    HashCode hash = file.pointer().sha256();
    Seen seen = files.get(hash, unused -> new Seen(new AtomicInteger(), null));
    // One load compresses, and none waits for it.
    if (seen.tail() != null || (!required && seen.loads().incrementAndGet() != COMPRESS_AT_LOAD)) {
      return seen.tail();
    }
    GzipTail tail = compress(file);
    // A result that would evict all the others is not kept. Its count of loads is past the
    // threshold by now, so later loads go uncompressed.
    if (tail.compressedBytes() <= MAX_BYTES / 2) {
      files.put(hash, new Seen(seen.loads(), tail));
    }
    return tail;
  }

  private static GzipTail compress(MetadataFile file) {
    return new GzipTail(List.of(file.bytes(), ByteBuffer.wrap(new byte[] {'}'})));
  }
}
