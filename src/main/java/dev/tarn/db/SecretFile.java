package dev.tarn.db;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.HexFormat;

/** A random secret that is made once and kept in a file that only its owner can read. */
public final class SecretFile {
  private static final SecureRandom RANDOM = new SecureRandom();

  private SecretFile() {}

  public static String readOrCreate(Path file, String prefix) throws IOException {
    if (Files.notExists(file)) {
      // A temporary file is private from the start, and a link publishes it whole or not at all.
      Path temporary = Files.createTempFile(file.toAbsolutePath().getParent(), ".secret", "");
      try {
        Files.writeString(
            temporary, prefix + random(), StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        Files.createLink(file, temporary);
      } catch (FileAlreadyExistsException raced) {
        // Another process made it first; both use that one.
      } finally {
        Files.delete(temporary);
      }
    }
    return Files.readString(file).strip();
  }

  /** 256 random bits as text. */
  public static String random() {
    byte[] bytes = new byte[32];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
