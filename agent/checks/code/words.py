"""The evidence that checks of code give."""

from agent.text.language import Phrase

NOT_RUN = Phrase("not run: {why}", "未运行：{why}")
OTHER_LANGUAGE = Phrase("only Python is run, and this is {label}", "只运行 Python，而这段是 {label}")
NO_JAIL = Phrase("there is no jail for real Python here", "这里没有可运行真正 Python 的沙箱")
UNFINISHED = Phrase("it did not finish ({error})", "没有运行完（{error}）")
FRAGMENT = Phrase("it is not a whole program", "这不是完整的程序")
NEEDS_NETWORK = Phrase("it needs the network", "需要联网")
NEEDS_SYSTEM = Phrase("it needs other processes, a screen or settings", "需要其他进程、屏幕或环境设置")
UNDEFINED = Phrase("it uses {name}, which it does not define", "用到了未定义的 {name}")
WANTS = {
    "NeedsInput": Phrase("it needs input", "需要输入"),
    "ModuleNotFoundError": Phrase("it needs the package {name}", "需要 {name} 包"),
    "ImportError": Phrase("it needs another version of {name}", "需要另一个版本的 {name}"),
    "FileNotFoundError": Phrase("it needs the file {name}", "需要文件 {name}"),
    "OSError": Phrase("it needs something outside the jail ({error})", "需要沙箱之外的资源（{error}）"),
    "OperationalError": Phrase("it needs a database ({error})", "需要数据库（{error}）"),
    "MemoryError": Phrase("it needs more memory than a program gets", "所需内存超出上限"),
    "SystemExit": Phrase("it stopped itself ({error})", "程序自行退出（{error}）"),
    "NotImplementedError": FRAGMENT,
}

NO_EXAMPLES = Phrase("there was no example to call it with", "没有可用来调用它的示例")
RAN = Phrase("ran without an error; there was no example to compare with", "运行无误；没有可对照的示例")
PASSED = Phrase("ran, and passed {what}", "已运行，并通过了{what}")
AND = Phrase(" and ", "和")
COUNTED = {
    "question": Phrase("the question's examples ({count})", "问题中的示例（{count} 个）"),
    "reply": Phrase("the reply's own examples ({count})", "回答自己给出的示例（{count} 个）"),
    "test": Phrase("tests written apart ({count})", "另行编写的测试（{count} 个）"),
}
SAYS = {
    "question": Phrase("the question", "问题中"),
    "reply": Phrase("the reply", "回答中"),
    "test": Phrase("a test written apart", "另行编写的测试中"),
}
GIVES = Phrase("{call} gives {got}, but {who} has {wanted}", "{call} 得到 {got}，而{who}是 {wanted}")
RAISES = Phrase("{call}, from {who}, fails with {error}", "{who}的 {call} 出错：{error}")
UNFIT = Phrase("the question's example {call} does not fit it", "问题中的示例 {call} 无法用于这段代码")
CRASHES = Phrase("it fails with {error}, at: {line}", "运行出错：{error}，位置：{line}")
PRINTS = Phrase("Python prints {printed}", "Python 输出 {printed}")
PRINTS_INSTEAD = Phrase("Python prints {printed}, not {said}", "Python 输出 {printed}，而不是 {said}")
