package dev.tarn.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.db.OverloadedException;
import io.javalin.http.HttpResponseException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/**
 * A request's body, read once and within limits. Only a few large bodies are held at a time, so
 * that they fit in the heap.
 */
final class RequestBody implements AutoCloseable {
  private static final int MAX_BYTES = 16 << 20;

  private static final int SMALL_BYTES = 64 << 10;

  /**
   * One permit for each kilobyte of the large bodies that may be held at once. A parsed body takes
   * several times its own size.
   */
  private static final Semaphore LARGE =
      new Semaphore((int) (Math.max(MAX_BYTES, Runtime.getRuntime().maxMemory() / 12) >> 10));

  private final HttpServletRequest http;
  private final int limit;
  private byte @Nullable [] bytes;
  private @Nullable ObjectNode json;
  private int heldKilobytes;

  /** A caller who holds no role, or is not known yet, may send only a small body. */
  RequestBody(HttpServletRequest http, boolean mayBeLarge) {
    this.limit = mayBeLarge ? MAX_BYTES : SMALL_BYTES - 1;
    this.http = http;
  }

  ObjectNode json() {
    if (json == null) {
      json = Json.parseObject(bytes());
    }
    return json;
  }

  byte[] bytes() {
    if (bytes == null) {
      bytes = read();
    }
    return bytes;
  }

  private byte[] read() {
    if (http.getContentLengthLong() > limit) {
      throw tooLarge(limit);
    }
    String encoding =
        Ascii.toLowerCase(
            requireNonNullElse(http.getHeader("Content-Encoding"), "identity").strip());
    if (!encoding.equals("gzip") && !encoding.equals("identity")) {
      throw new HttpResponseException(
          415, "Cannot read that Content-Encoding. Send the body plain, or in gzip.");
    }
    try (InputStream raw = ByteStreams.limit(http.getInputStream(), limit + 1L);
        InputStream in = encoding.equals("gzip") ? new GZIPInputStream(raw) : raw) {
      byte[] content = in.readNBytes(SMALL_BYTES);
      if (content.length == SMALL_BYTES && limit >= SMALL_BYTES) {
        long declared = http.getContentLengthLong();
        int kilobytes =
            (declared < 0 || encoding.equals("gzip") ? MAX_BYTES : (int) declared) >> 10;
        if (!Uninterruptibles.tryAcquireUninterruptibly(LARGE, kilobytes, Duration.ofSeconds(10))) {
          throw new OverloadedException("The server is busy with other large requests.");
        }
        heldKilobytes = kilobytes;
        content = Bytes.concat(content, in.readNBytes(limit + 1 - SMALL_BYTES));
      }
      if (content.length > limit) {
        throw tooLarge(limit);
      }
      return content;
    } catch (IOException e) {
      throw new BadRequestException(
          "Cannot read the request: its body is cut short, or is not the gzip that it claims.");
    }
  }

  private static HttpResponseException tooLarge(int limit) {
    return new HttpResponseException(
        413,
        "Cannot read the request: its body is over %s. Send less at once."
            .formatted(limit == MAX_BYTES ? "16 MiB" : "64 KiB, the most without a role"));
  }

  @Override
  public void close() {
    LARGE.release(heldKilobytes);
  }
}
