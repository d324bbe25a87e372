import org.apache.commons.io.FilenameUtils;

/** CVE-2021-29425: does a normalised path still lead to the parent folder? */
public class Check {
  public static void main(String[] arguments) {
    String path = FilenameUtils.normalize("//../notes");
    System.out.println(path != null && path.contains("..") ? "VULNERABLE" : "safe");
  }
}
