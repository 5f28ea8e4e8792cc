package dev.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Map;
import org.apache.iceberg.Files;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The files of the baseline and of Iceberg's client: plain Java files, or the Cloud Storage double
 * with one call for each read, write and delete, which is the fewest possible. It is loaded in the
 * baseline's JVM too, so it needs only Iceberg and the JDK.
 */
public final class StoreIO implements FileIO {
  private static final String BUCKET = "gs://";

  private Map<String, String> properties = Map.of();

  /** The catalog properties that make Iceberg use this class. */
  static Map<String, String> settings(String storeUrl, String token) {
    return Map.of("io-impl", StoreIO.class.getName(), "store.url", storeUrl, "store.token", token);
  }

  @Override
  public void initialize(Map<String, String> catalogProperties) {
    properties = catalogProperties;
  }

  @Override
  public Map<String, String> properties() {
    return properties;
  }

  @Override
  public InputFile newInputFile(String location) {
    return location.startsWith(BUCKET)
        ? new StoredObject(location)
        : Files.localInput(local(location));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return location.startsWith(BUCKET)
        ? new StoredObject(location)
        : Files.localOutput(local(location));
  }

  @Override
  public void deleteFile(String location) {
    if (location.startsWith(BUCKET)) {
      call("DELETE", "/storage/v1/b/%s/o/%s", location, new byte[0]);
    } else {
      local(location).delete();
    }
  }

  private static File local(String location) {
    return new File(location.startsWith("file://") ? location.substring(7) : location);
  }

  /** The path has a place for the bucket, and one for the object's name. */
  private byte[] call(String method, String path, String location, byte[] body) {
    String[] parts = location.substring(BUCKET.length()).split("/", 2);
    String url =
        properties.get("store.url") + path.formatted(parts[0], URLEncoder.encode(parts[1], UTF_8));
    try {
      var connection = (HttpURLConnection) URI.create(url).toURL().openConnection();
      connection.setRequestMethod(method);
      connection.setRequestProperty("Authorization", "Bearer " + properties.get("store.token"));
      if (method.equals("POST")) {
        connection.setRequestProperty("Content-Type", "application/octet-stream");
        connection.setDoOutput(true);
        connection.getOutputStream().write(body);
      }
      try (InputStream reply = connection.getInputStream()) {
        return reply.readAllBytes();
      }
    } catch (FileNotFoundException missing) {
      throw new NotFoundException(missing, "No such file: %s", location);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** It is downloaded whole when it is first read, and uploaded when its stream is closed. */
  private final class StoredObject implements InputFile, OutputFile {
    private final String location;
    private @Nullable InputFile content;

    StoredObject(String location) {
      this.location = location;
    }

    private synchronized InputFile content() {
      if (content == null) {
        content =
            new InMemoryInputFile(
                location, call("GET", "/storage/v1/b/%s/o/%s?alt=media", location, new byte[0]));
      }
      return content;
    }

    private synchronized void uploadOnce(byte[] bytes) {
      if (content == null) {
        call("POST", "/upload/storage/v1/b/%s/o?uploadType=media&name=%s", location, bytes);
        content = new InMemoryInputFile(location, bytes);
      }
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public long getLength() {
      return content().getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return content().newStream();
    }

    @Override
    public boolean exists() {
      try {
        return content().exists();
      } catch (NotFoundException missing) {
        return false;
      }
    }

    @Override
    public InputFile toInputFile() {
      return this;
    }

    @Override
    public PositionOutputStream create() {
      return createOrOverwrite();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      ByteArrayOutputStream written = new ByteArrayOutputStream();
      return new PositionOutputStream() {
        @Override
        public long getPos() {
          return written.size();
        }

        @Override
        public void write(int b) {
          written.write(b);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
          written.write(bytes, offset, length);
        }

        @Override
        public void close() {
          uploadOnce(written.toByteArray());
        }
      };
    }
  }
}
