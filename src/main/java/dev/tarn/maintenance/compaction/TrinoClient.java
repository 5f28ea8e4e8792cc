package dev.tarn.maintenance.compaction;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.SimpleTimeLimiter;
import com.google.common.util.concurrent.TimeLimiter;
import dev.tarn.http.ApiException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs statements on Trino, each within a time limit. */
final class TrinoClient {
  private static final Logger LOG = LoggerFactory.getLogger(TrinoClient.class);
  private static final Duration QUERY_LIMIT = Duration.ofMinutes(2);
  private static final Duration REWRITE_LIMIT = Duration.ofHours(6);
  private static final Pattern FAILED_QUERY = Pattern.compile("Query failed \\(#(\\w+)\\)");
  private static final Pattern CONFLICT =
      Pattern.compile("org\\.apache\\.iceberg\\.exceptions\\.(Validation|CommitFailed)Exception");

  /** Trino's codes for a missing privilege, and for a writer with too many partitions open. */
  private static final List<Integer> ERRORS_WITHOUT_DATA = List.of(4, 0x0504_0002);

  /** Its message is fit for a table's runs: it holds no secret and none of the table's data. */
  static class Failure extends ApiException {
    Failure(String message) {
      super(503, "UNAVAILABLE", "ServiceUnavailableException", message);
    }
  }

  /** Trino took the statement, and it failed there. */
  static final class QueryFailure extends Failure {
    private final String detail;

    QueryFailure(String message, String detail) {
      super(message);
      this.detail = Ascii.truncate(detail, 500, "...");
    }
  }

  private final TrinoUrl url;
  private final TimeLimiter limiter;

  TrinoClient(TrinoUrl url, ExecutorService threads) {
    this.url = url;
    this.limiter = SimpleTimeLimiter.create(threads);
  }

  /** The first column of a quick query. */
  List<String> query(String sql) {
    return run(sql, QUERY_LIMIT);
  }

  void rewrite(String sql) {
    try {
      run(sql, REWRITE_LIMIT);
    } catch (QueryFailure e) {
      // A URL's parameters may be a storage token.
      LOG.warn("Trino did not compact: {}", e.detail.replaceAll("\\?\\S+", "?..."));
      throw e;
    }
  }

  private List<String> run(String sql, Duration limit) {
    try {
      return requireNonNull(limiter.callWithTimeout(() -> execute(sql), limit));
    } catch (TimeoutException e) {
      throw new Failure(
          "Cannot compact: Trino did not finish a statement in %d minutes. Check its load and its queue."
              .formatted(limit.toMinutes()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The compaction was interrupted");
    } catch (ExecutionException e) {
      throw explain(e);
    }
  }

  /** Closing a statement, as happens when the thread is interrupted, cancels its query. */
  private List<String> execute(String sql) throws SQLException {
    List<String> column = new ArrayList<>();
    try (Connection connection = url.connect();
        Statement statement = connection.createStatement()) {
      if (statement.execute(sql)) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          column.add(rows.getString(1));
        }
      }
    }
    return column;
  }

  private Failure explain(ExecutionException wrapped) {
    Throwable root = Throwables.getRootCause(wrapped);
    if (wrapped.getCause() instanceof SQLException failure) {
      String message = url.redact(String.valueOf(failure.getMessage()));
      Matcher query = FAILED_QUERY.matcher(message);
      if (query.lookingAt()) {
        return new QueryFailure(explain(failure, query.group(1), message), message);
      }
    }
    return new Failure(
        "Cannot compact: Trino at %s cannot be reached, or refuses Tarn: %s. Check Trino and --trino-url."
            .formatted(url, Ascii.truncate(url.redact(root.toString()), 500, "...")));
  }

  /** Most of Trino's messages can quote partition values, paths and column bounds. */
  private static String explain(SQLException failure, String query, String message) {
    if (ERRORS_WITHOUT_DATA.contains(failure.getErrorCode())) {
      return "Cannot compact: " + message + ". Change that in Trino.";
    }
    // The driver's causes print as the name of the class that Trino threw, and its message.
    if (Throwables.getCausalChain(failure).stream()
        .anyMatch(cause -> CONFLICT.matcher(cause.toString()).lookingAt())) {
      return "Cannot compact: Trino's query "
          + query
          + " lost to a writer that changed the same files. Tarn tries again after a pause.";
    }
    return "Cannot compact: Trino's query %s failed with %s. The server's log has Trino's message."
        .formatted(query, Throwables.getRootCause(failure).toString().replaceFirst("(?s):.*", ""));
  }
}
