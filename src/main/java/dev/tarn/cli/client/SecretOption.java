package dev.tarn.cli.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.io.CharStreams;
import dev.tarn.api.google.FederatedOptions;
import dev.tarn.http.RecordReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;
import picocli.CommandLine.Option;

/**
 * A remote catalog's secret. It comes from a file, because a flag's value shows in the process
 * list.
 */
public final class SecretOption {
  @Option(
      names = "--secret-file",
      paramLabel = "FILE",
      description =
          "The remote's secret: a bare token, or JSON with token or with client_id and client_secret. - reads standard input.")
  @Nullable String file;

  public Optional<FederatedOptions.Credential> read() {
    if (file == null) {
      return Optional.empty();
    }
    try (Reader reader =
        new UnicodeReader(
            file.equals("-") ? System.in : Files.newInputStream(Connection.path(file)))) {
      String text = CharStreams.toString(reader).strip();
      if (text.isEmpty()) {
        throw new Failure("Cannot use --secret-file " + file + ": it is empty.");
      }
      return Optional.of(
          text.startsWith("{")
              ? RecordReader.REQUEST.read(
                  Client.JSON.readTree(text), FederatedOptions.Credential.class)
              : new FederatedOptions.Credential(text, "", ""));
    } catch (JsonProcessingException e) {
      // Without the cause, which quotes the file.
      throw new Failure("Cannot use --secret-file " + file + ": it is not valid JSON.");
    } catch (IOException e) {
      throw new Failure(
          "Cannot read --secret-file " + file + " as text. Check the path and its permissions.", e);
    }
  }
}
