package dev.tarn.faults.client;

import static dev.tarn.testing.Deployment.GOOGLE;

import dev.tarn.testing.OldClient;
import java.util.Optional;
import java.util.function.Supplier;

/** The one Cloud Storage double, for clients of both versions, without the cost of HTTP. */
@OldClient.Shared
public final class BucketFiles {
  private BucketFiles() {}

  public static boolean exists(String file) {
    return GOOGLE.list(file).contains(file);
  }

  public static Optional<byte[]> read(String file) {
    return unlessGone(file, () -> GOOGLE.read(file));
  }

  public static void write(String file, byte[] content) {
    GOOGLE.write(file, content);
  }

  public static void delete(String file) {
    var unused =
        unlessGone(
            file,
            () -> {
              GOOGLE.delete(file);
              return file;
            });
  }

  /** Tarn's collector may delete a file at any moment, so it is not looked for beforehand. */
  private static <T> Optional<T> unlessGone(String file, Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (RuntimeException failure) {
      if (exists(file)) {
        throw failure;
      }
      return Optional.empty();
    }
  }
}
