import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;

/** Loads a file of synonyms as Solr and Elasticsearch do, and fails if Lucene refuses it. */
public class ParseSynonyms {
  public static void main(String[] arguments) throws Exception {
    var parser = new SolrSynonymParser(true, true, new StandardAnalyzer());
    parser.parse(Files.newBufferedReader(Path.of(arguments[0])));
    System.out.println(parser.build().words.size());
  }
}
