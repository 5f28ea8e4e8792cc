package dev.tarn.http;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/**
 * The end that many replies share, compressed once. Each reply's own beginning goes before it in
 * stored blocks (RFC 1951, 3.2.4), and the two make one gzip member, since some clients read no
 * second. The beginning is never compressed, so a reply's length says nothing of a secret in it.
 */
public final class GzipTail {
  private static final byte[] HEADER = {0x1f, (byte) 0x8b, Deflater.DEFLATED, 0, 0, 0, 0, 0, 0, -1};
  private static final int MAX_STORED_BLOCK = 0xffff;
  private static final int BLOCK_HEADER_BYTES = 5;

  /** CRC-32 writes a polynomial with its lowest power in the highest bit. */
  private static final int POLYNOMIAL = 0xedb88320;

  private static final int ONE = 1 << 31;
  private static final int X_TO_THE_8TH = ONE >>> 8;

  private final byte[] deflated;
  private final int length;
  private final int crc;

  /** What a CRC is multiplied by when as many bytes follow as this tail has. */
  private final int crcShift;

  public GzipTail(List<ByteBuffer> pieces) {
    this.length = pieces.stream().mapToInt(ByteBuffer::remaining).sum();
    // A request waits for this, so only a file of ordinary size gets the slowest level.
    Deflater deflater =
        new Deflater(
            length <= 1 << 20 ? Deflater.BEST_COMPRESSION : Deflater.BEST_SPEED,
            /* nowrap= */ true);
    CRC32 checksum = new CRC32();
    ByteArrayOutputStream out = new ByteArrayOutputStream(length / 8);
    byte[] buffer = new byte[8192];
    try {
      for (ByteBuffer piece : pieces) {
        checksum.update(piece.duplicate());
        deflater.setInput(piece.duplicate());
        while (!deflater.needsInput()) {
          out.write(buffer, 0, deflater.deflate(buffer));
        }
      }
      deflater.finish();
      while (!deflater.finished()) {
        out.write(buffer, 0, deflater.deflate(buffer));
      }
    } finally {
      deflater.end();
    }
    this.deflated = out.toByteArray();
    this.crc = (int) checksum.getValue();
    this.crcShift = power(X_TO_THE_8TH, length);
  }

  public int compressedBytes() {
    return deflated.length;
  }

  /** The gzip of these bytes and then the tail. */
  public Reply.Part after(byte[] head) {
    int blocks = head.length / MAX_STORED_BLOCK + 1;
    ByteBuffer start =
        littleEndian(HEADER.length + blocks * BLOCK_HEADER_BYTES + head.length).put(HEADER);
    for (int at = 0; at < head.length; at += MAX_STORED_BLOCK) {
      int size = Math.min(MAX_STORED_BLOCK, head.length - at);
      start.put((byte) 0).putShort((short) size).putShort((short) ~size).put(head, at, size);
    }
    CRC32 headCrc = new CRC32();
    headCrc.update(head);
    ByteBuffer trailer =
        littleEndian(8)
            .putInt(multiply((int) headCrc.getValue(), crcShift) ^ crc)
            .putInt(head.length + length);
    return Reply.Part.around(start.flip(), ByteBuffer.wrap(deflated), deflated, trailer.flip());
  }

  private static ByteBuffer littleEndian(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static int power(int base, int exponent) {
    int result = ONE;
    for (int square = base, rest = exponent; rest > 0; rest >>= 1) {
      if ((rest & 1) != 0) {
        result = multiply(result, square);
      }
      square = multiply(square, square);
    }
    return result;
  }

  /** The product of two polynomials, modulo CRC-32's. */
  private static int multiply(int left, int right) {
    int product = 0;
    for (int bit = ONE, shifted = right; bit != 0; bit >>>= 1) {
      if ((left & bit) != 0) {
        product ^= shifted;
      }
      shifted = (shifted >>> 1) ^ ((shifted & 1) == 0 ? 0 : POLYNOMIAL);
    }
    return product;
  }
}
