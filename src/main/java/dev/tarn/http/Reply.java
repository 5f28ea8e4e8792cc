package dev.tarn.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.eclipse.jetty.util.BufferUtil;
import org.jspecify.annotations.Nullable;

/** An answer, ready to send. */
public record Reply(int status, Map<String, String> headers, @Nullable Content content) {
  public static final Reply NO_CONTENT = new Reply(204, Map.of(), null);
  public static final Reply EMPTY = json(Map.of());

  /** Writes the bytes of a body, which is JSON unless a header says otherwise. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /**
   * Bytes that are ready for the socket, once. Any other content is first written to memory.
   *
   * @param shared the array behind a piece that other replies send too
   * @param next makes the part that follows, when the client has read this one
   */
  @SuppressWarnings("ArrayRecordComponent") // Its identity is what counts.
  public record Part(List<ByteBuffer> pieces, byte[] shared, @Nullable Supplier<Part> next)
      implements Content {
    static final byte[] NOTHING = {};

    /** A reply's own bytes, around those that it shares with others. */
    public static Part around(ByteBuffer start, ByteBuffer middle, byte[] shared, ByteBuffer end) {
      return new Part(List.of(start, middle, end), shared, null);
    }

    static Part of(byte[] bytes, @Nullable Supplier<Part> next) {
      return new Part(List.of(ByteBuffer.wrap(bytes)), NOTHING, next);
    }

    static Part of(@Nullable Content content) {
      return content instanceof Part part
          ? part
          : of(content == null ? NOTHING : bytesOf(content), null);
    }

    int length() {
      int length = 0;
      for (ByteBuffer piece : pieces) {
        length += piece.remaining();
      }
      return length;
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
      for (ByteBuffer piece : pieces) {
        BufferUtil.writeTo(piece.duplicate(), out);
      }
      if (next != null) {
        next.get().writeTo(out);
      }
    }
  }

  /** A wire record, or a tree or map of them. */
  public static Reply json(Object json) {
    return ok(out -> Json.MAPPER.writeValue(out, json));
  }

  public static Reply ok(Content content) {
    return new Reply(200, Map.of(), content);
  }

  /** The same reply with its content in memory, so that sending it cannot block or fail. */
  Reply rendered() {
    return content == null || content instanceof Part
        ? this
        : new Reply(status, headers, Part.of(content));
  }

  public String text() {
    return new String(bytesOf(requireNonNull(content)), UTF_8);
  }

  private static byte[] bytesOf(Content content) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      content.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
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
