package dev.tarn.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.eclipse.jetty.ee10.servlet.HttpOutput;
import org.jspecify.annotations.Nullable;

/** An answer, ready to send. */
public record Reply(int status, Map<String, String> headers, @Nullable Content content) {
  public static final Reply NO_CONTENT = new Reply(204, Map.of(), null);
  public static final Reply EMPTY = json(Map.of());

  /** Writes the bytes of a body, which is JSON unless a header says otherwise. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** A wire record, or a tree or map of them. */
  public static Reply json(Object json) {
    return ok(out -> Json.MAPPER.writeValue(out, json));
  }

  public static Reply ok(Content content) {
    return new Reply(200, Map.of(), content);
  }

  /**
   * Writes part of a body. Jetty would send a large array in small slices, with a system call for
   * each, so it is given the same bytes as a buffer.
   */
  public static void write(OutputStream out, byte[] bytes, Supplier<ByteBuffer> asBuffer)
      throws IOException {
    if (out instanceof HttpOutput socket && bytes.length > socket.getBufferSize()) {
      socket.write(asBuffer.get());
    } else {
      out.write(bytes);
    }
  }

  public String text() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      requireNonNull(content).writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toString(UTF_8);
  }

  public Reply withStatus(int newStatus) {
    return new Reply(newStatus, headers, content);
  }

  public Reply withHeader(String name, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(name, value);
    return new Reply(status, more, content);
  }
}
