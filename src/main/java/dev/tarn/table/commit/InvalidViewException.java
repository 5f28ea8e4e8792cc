package dev.tarn.table.commit;

import org.apache.iceberg.exceptions.BadRequestException;

/**
 * A view that Iceberg's builder rejects. Its clients expect to hear of it as an illegal argument.
 */
public final class InvalidViewException extends BadRequestException {
  InvalidViewException(BadRequestException refusal) {
    super(refusal, "%s", refusal.getMessage());
  }
}
