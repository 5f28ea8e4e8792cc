package dev.tarn.catalog;

import com.google.common.base.Utf8;
import dev.tarn.storage.Text;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.iceberg.exceptions.BadRequestException;

/** Rules that the names of namespaces, tables and views share. */
public final class Names {
  private static final int MAX_BYTES = 255;
  private static final int MAX_FOLDER_CHARACTERS = 40;

  private Names() {}

  public static void check(String what, String name) {
    if (name.isEmpty() || !Text.isPrintable(name) || Utf8.encodedLength(name) > MAX_BYTES) {
      throw new BadRequestException(
          "Cannot use %s as a %s name: a name is 1 to %d bytes long, and has no control characters.",
          Text.quote(name), what, MAX_BYTES);
    }
  }

  /** A folder name that every store and engine takes. Several names can give the same one. */
  public static String folder(String name) {
    String safe = name.replaceAll("[^A-Za-z0-9_-]", "_");
    return safe.substring(0, Math.min(safe.length(), MAX_FOLDER_CHARACTERS));
  }

  /** A folder name that nothing has had before. */
  public static String freshFolder(String name) {
    return folder(name)
        + "-"
        + HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
  }
}
