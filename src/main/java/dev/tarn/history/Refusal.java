package dev.tarn.history;

import dev.tarn.http.Errors;
import java.util.Optional;
import java.util.Set;

/**
 * Why one table, view or namespace cannot be rolled back.
 *
 * @param forbidden whether it is for want of a permission
 */
record Refusal(String reason, boolean forbidden) {
  /**
   * Runs a check. A failure of the server or of storage says nothing of one table, and is thrown.
   */
  static Optional<Refusal> of(Runnable check) {
    try {
      check.run();
      return Optional.empty();
    } catch (RuntimeException failure) {
      int status = Errors.status(failure);
      if (!Set.of(400, 403, 404, 409).contains(status)) {
        throw failure;
      }
      return Optional.of(new Refusal(String.valueOf(failure.getMessage()), status == 403));
    }
  }
}
